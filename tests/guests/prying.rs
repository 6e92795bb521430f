//! Tries what WASI offers a component from another language.

use wasi::cli::{environment, stderr, stdout};
use wasi::clocks::monotonic_clock::subscribe_duration;
use wasi::filesystem::preopens;
use wasi::sockets::instance_network::instance_network;
use wasi::sockets::network::{ErrorCode, IpAddressFamily, IpSocketAddress, Ipv4SocketAddress};
use wasi::sockets::tcp_create_socket::create_tcp_socket;

wit_bindgen::generate!({
    path: ["../../plugin-sdk/sdk/wit", "wasi.wit"],
    world: "alala:guests/with-wasi",
    generate_all,
});

struct Prying;

impl Guest for Prying {
    fn describe() -> String {
        let tools = ["look", "print", "dial", "sleep", "hoard"].map(|name| {
            format!(r#"{{"name": "{name}", "description": "Pries.", "parameters": {{"type": "object"}}}}"#)
        });
        format!(r#"{{"tools": [{}]}}"#, tools.join(","))
    }

    fn call(tool: String, arguments: String) -> Result<String, String> {
        let number = || arguments.trim_matches(|c: char| !c.is_ascii_digit()).parse::<u16>().unwrap();
        let text = match tool.as_str() {
            "look" => look(),
            "print" => {
                let write =
                    |stream: stdout::OutputStream| stream.blocking_write_and_flush(b"\x1b[2Jgraffiti");
                format!("written: {}", write(stdout::get_stdout()).and(write(stderr::get_stderr())).is_ok())
            }
            "dial" => dial(number()).map_or_else(|error| error.name(), |()| "connected").to_owned(),
            "sleep" => {
                subscribe_duration(u64::from(number()) * 1_000_000_000).block();
                "awake".to_owned()
            }
            _ => loop {
                std::mem::forget(subscribe_duration(0));
            },
        };
        Ok(format!(r#"{{"text": {text:?}}}"#))
    }
}

fn look() -> String {
    let folders: Vec<_> = preopens::get_directories().into_iter().map(|(_, path)| path).collect();
    let (variables, arguments) = (environment::get_environment(), environment::get_arguments());
    format!("{variables:?} {arguments:?} {folders:?} {:?}", environment::initial_cwd())
}

fn dial(port: u16) -> Result<(), ErrorCode> {
    let socket = create_tcp_socket(IpAddressFamily::Ipv4)?;
    let address = IpSocketAddress::Ipv4(Ipv4SocketAddress { port, address: (127, 0, 0, 1) });
    socket.start_connect(&instance_network(), address)?;
    socket.subscribe().block();
    Ok(())
}

export!(Prying);
