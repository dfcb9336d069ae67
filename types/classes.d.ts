// Global names for the classes that many modules use as types without importing them.

type Layout = import("../static/js/run/timeline/layout.js").Layout;
type Loop = import("../static/js/run/timeline/loops.js").Loop;
type RunModel = import("../static/js/run/data/model.js").RunModel;
type Row = import("../static/js/run/data/row.js").Row;
type Work = import("../static/js/run/conversation/conversation.js").Work;
type RunPage = import("../static/js/run/page.js").RunPage;
