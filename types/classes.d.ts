// Classes that many modules are handed without importing them.

type Layout = import("../static/js/layout.js").Layout;
type Loop = import("../static/js/loops.js").Loop;
type Model = import("../static/js/model.js").Model;
type Row = import("../static/js/row.js").Row;
type TracePage = import("../static/js/trace-page.js").TracePage;
