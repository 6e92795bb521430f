use std::net::TcpListener;
use std::sync::Arc;

use rustls::ServerConfig;
use rustls::pki_types::PrivateKeyDer;
use tokio::io::copy_bidirectional;
use tokio::net::TcpStream;
use tokio::task::JoinHandle;
use tokio_rustls::TlsAcceptor;

use super::Server;
use super::server::RUNTIME;

/// HTTPS in front of a server, with a new certificate that signs itself.
pub struct Tls {
    /// Like `https://127.0.0.1:1234`.
    pub url: String,
    /// As PEM.
    pub certificate: String,
    task: JoinHandle<()>,
}

impl Tls {
    pub fn before(server: &Server, certified_name: &str) -> Self {
        let made = rcgen::generate_simple_self_signed([certified_name.to_owned()]).unwrap();
        let key = PrivateKeyDer::try_from(made.signing_key.serialize_der()).unwrap();
        #[allow(deprecated, reason = "it takes the provider that the product is built with")]
        let config = ServerConfig::builder().with_no_client_auth();
        let config = config.with_single_cert(vec![made.cert.der().clone()], key).unwrap();
        let (acceptor, behind) = (TlsAcceptor::from(Arc::new(config)), server.url.replace("http://", ""));

        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        listener.set_nonblocking(true).unwrap();
        let url = format!("https://{}", listener.local_addr().unwrap());
        let task = RUNTIME.spawn(async move {
            let listener = tokio::net::TcpListener::from_std(listener).unwrap();
            while let Ok((connection, _)) = listener.accept().await {
                let (handshake, behind) = (acceptor.accept(connection), behind.clone());
                tokio::spawn(async move {
                    copy_bidirectional(&mut handshake.await?, &mut TcpStream::connect(behind).await?).await
                });
            }
        });
        Self { url, certificate: made.cert.pem(), task }
    }
}

impl Drop for Tls {
    fn drop(&mut self) {
        self.task.abort();
    }
}
