wasmtime::component::bindgen!({
    path: "bundled/sdk/sdk/wit",
    imports: {
        "alala:plugin/http.send": async | trappable,
        "alala:plugin/tables.append": async | trappable,
        default: trappable,
    },
    exports: { default: async },
});

pub use self::alala::plugin::{files, http, runtime, tables};

/// The world's package and version, as they appear in the names of imports.
pub const PACKAGE: &str = "alala:plugin/";
pub const VERSION: &str = "1.0.0";
