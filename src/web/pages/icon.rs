use maud::{Output, ToHtml, html};

#[derive(Clone, Copy)]
pub enum Icon {
    Clip,
    Close,
    Download,
    Key,
    Menu,
    More,
    Note,
    Plug,
    Plus,
    Send,
    Star,
    Stop,
}

impl ToHtml for Icon {
    fn append_html_to(&self, output: &mut Output) {
        let path = match self {
            Self::Clip => "M14 6v7a4 4 0 0 1-8 0V5.5a2.7 2.7 0 0 1 5.4 0V13a1.4 1.4 0 0 1-2.8 0V6.5",
            Self::Close => "M5 5l10 10M15 5L5 15",
            Self::Download => "M10 3v10M6 9l4 4 4-4M4 17h12",
            Self::Key => "M9 11l8-8M14 6l2.5 2.5M10 13.5a3.5 3.5 0 1 1-7 0 3.5 3.5 0 0 1 7 0",
            Self::Menu => "M3 5h14M3 10h14M3 15h14",
            Self::More => "M4 9.5v1h1v-1zM9.5 9.5v1h1v-1zM15 9.5v1h1v-1z",
            Self::Note => "M4 3h12v10l-4 4H4zM7 7h6M7 10h4",
            Self::Plug => "M7 2v4M13 2v4M4.5 6h11v3a5.5 5.5 0 0 1-11 0zM10 14.5V18",
            Self::Plus => "M10 4v12M4 10h12",
            Self::Send => "M10 16V4M5 9l5-5 5 5",
            Self::Star => "M10 2.5l2.3 5 5.2.6-3.8 3.7 1 5.3-4.7-2.6-4.7 2.6 1-5.3L2.5 8.1l5.2-.6z",
            Self::Stop => "M6 6h8v8H6z",
        };
        output.push(html! { svg.icon viewBox="0 0 20 20" aria-hidden="true" { path d=(path) {} } });
    }
}
