//! What anyone may fetch: an empty frame with its script and styles. None of it is the user's.

use axum::Router;
use axum::http::header::CONTENT_TYPE;
use axum::routing::get;
use maud::{DOCTYPE, Html, html};

use super::pages::Icon;
use crate::render::{answer, card, chart};

const PAGES: [&str; 6] = ["/", "/c/{id}", "/plugins", "/plugins/{name}", "/models", "/notes"];
const SCRIPTS: [(&str, &str); 8] = [
    ("charts", include_str!("assets/charts.js")),
    ("composer", include_str!("assets/composer.js")),
    ("dom", include_str!("assets/dom.js")),
    ("list", include_str!("assets/list.js")),
    ("live", include_str!("assets/live.js")),
    ("main", include_str!("assets/main.js")),
    ("panel", include_str!("assets/panel.js")),
    ("server", include_str!("assets/server.js")),
];
const STYLES: [&str; 6] = [
    answer::CSS,
    card::CSS,
    chart::CSS,
    include_str!("assets/frame.css"),
    include_str!("assets/thread.css"),
    include_str!("assets/pages.css"),
];

pub fn routes() -> Router {
    let file = |kind: &'static str, text: String| get(async move || ([(CONTENT_TYPE, kind)], text));
    let mut routes = Router::new()
        .route("/assets/page.css", file("text/css", STYLES.concat()))
        .route("/assets/crow.svg", file("image/svg+xml", include_str!("assets/crow.svg").into()));
    for (name, script) in SCRIPTS {
        routes = routes.route(&format!("/assets/{name}.js"), file("text/javascript", script.into()));
    }
    PAGES.into_iter().fold(routes, |routes, path| {
        routes.route(path, get(async || axum::response::Html(frame().into_string())))
    })
}

fn frame() -> Html {
    let brand = html! { img src="/assets/crow.svg" alt="" width="26" height="26"; "Alala" };
    html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1, interactive-widget=resizes-content";
                title { "Alala" }
                link rel="icon" href="/assets/crow.svg";
                link rel="stylesheet" href="/assets/page.css";
                script type="module" src="/assets/main.js" {}
            }
            body {
                noscript { p { "Alala's page needs JavaScript." } }
                div #app hidden {
                    a.skip href="#view" { "Skip to the content" }
                    nav #sidebar aria-label="Conversations and settings" {
                        a.brand href="/" { (brand) }
                        a.button.new href="/" { (Icon::Plus) "New conversation" }
                        input #search type="search" placeholder="Search conversations" aria-label="Search conversations";
                        div #conversations {}
                        div.places {
                            a href="/plugins" { (Icon::Plug) "Plugins" }
                            a href="/models" { (Icon::Key) "Model and keys" }
                            a href="/notes" { (Icon::Note) "Notes" }
                        }
                    }
                    button #menu.quiet aria-label="Menu" aria-controls="sidebar" aria-expanded="false" { (Icon::Menu) }
                    main #view tabindex="-1" {}
                    aside #panel hidden tabindex="-1" aria-label="Source" {}
                }
                form #unlock hidden {
                    p.brand { (brand) }
                    h1 { "Open the link from your terminal" }
                    p.hint { code { "alala serve" } " prints a link each time it starts. You can also paste it, or its token, here." }
                    div.row {
                        input name="token" type="password" required autocomplete="off" aria-label="Token" placeholder="Link or token";
                        button.primary { "Open" }
                    }
                }
                dialog #confirm {
                    p {}
                    div.row { button value="" { "Cancel" } button.danger value="yes" {} }
                }
                p #offline hidden role="status" { "The server does not answer. Trying again…" }
                p #toast hidden role="alert" {}
                div #tip hidden {}
            }
        }
    }
}
