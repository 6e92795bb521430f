//! Sleeps for an hour when asked what it offers.

wit_bindgen::generate!({
    path: ["../../plugin-sdk/sdk/wit", "wasi.wit"],
    world: "alala:guests/with-wasi",
    generate_all,
});

struct Drowsy;

impl Guest for Drowsy {
    fn describe() -> String {
        wasi::clocks::monotonic_clock::subscribe_duration(3_600_000_000_000).block();
        String::new()
    }

    fn call(_tool: String, _arguments: String) -> Result<String, String> {
        Err("it has no tools".into())
    }
}

export!(Drowsy);
