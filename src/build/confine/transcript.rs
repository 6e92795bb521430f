const HEAD: usize = 12_000;
const TAIL: usize = 4_000;

/// The start and the end of what a child printed.
#[derive(Default)]
pub struct Transcript {
    kept: Vec<u8>,
    pub printed: usize,
}

impl Transcript {
    pub fn push(&mut self, bytes: &[u8]) {
        self.printed += bytes.len();
        self.kept.extend_from_slice(bytes);
        if self.kept.len() > HEAD + TAIL {
            self.kept.drain(HEAD..self.kept.len() - TAIL);
        }
    }

    pub fn text(&self) -> String {
        match self.printed - self.kept.len() {
            0 => String::from_utf8_lossy(&self.kept).into_owned(),
            cut => {
                let [head, tail] = [&self.kept[..HEAD], &self.kept[HEAD..]].map(String::from_utf8_lossy);
                format!("{head}\n[{cut} bytes are left out here]\n{tail}")
            }
        }
    }
}
