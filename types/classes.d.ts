// Classes that many modules are handed without importing them.

type Layout = import("../static/js/run/timeline/layout.js").Layout;
type Loop = import("../static/js/run/timeline/loops.js").Loop;
type Model = import("../static/js/run/data/model.js").Model;
type Row = import("../static/js/run/data/row.js").Row;
type TracePage = import("../static/js/run/page.js").TracePage;
