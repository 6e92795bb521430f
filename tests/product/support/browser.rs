//! A person at a browser. With `ALALA_SCREENSHOTS` naming a folder, each `snap` leaves pictures there.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{env, fs};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use tempfile::TempDir;

use super::chromium::Chromium;
use super::{PATIENCE, wait_until};

/// Runs before each page's own script. `fetching` counts replies that the page has yet to act on. A
/// press beside `target`, because that moved after it was aimed at, is kept from the page.
const WATCH: &str = r"
    window.fetching = 0;
    for (const [owner, name] of [[window, 'fetch'], [Response.prototype, 'text'], [Response.prototype, 'json']]) {
        const usual = owner[name];
        owner[name] = function (...given) {
            fetching++;
            return usual.apply(this, given).finally(() => setTimeout(() => fetching--));
        };
    }
    addEventListener('pointerdown', event => window.missed = !target()?.contains(event.target), true);
    for (const type of ['pointerdown', 'click']) addEventListener(type, event => {
        if (window.missed) event.preventDefault(), event.stopImmediatePropagation();
    }, true);";

pub struct Browser {
    chromium: Chromium,
    folder: TempDir,
    tab: Value,
}

impl Browser {
    pub fn open(url: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let downloads = json!({"behavior": "allow", "downloadPath": folder.path()});
        let mut browser = Self { chromium: Chromium::start(folder.path()), folder, tab: Value::Null };
        browser.send("Browser.setDownloadBehavior", downloads);
        browser.open_window(url);
        browser
    }

    /// Earlier windows stay open and visible.
    pub fn open_window(&mut self, url: &str) {
        self.tab = Value::Null;
        let target = self.send("Target.createTarget", json!({"url": "about:blank", "newWindow": true}));
        let attached =
            self.send("Target.attachToTarget", json!({"targetId": target["targetId"], "flatten": true}));
        self.tab = attached["sessionId"].clone();
        for domain in ["Inspector", "Log", "Page", "Runtime"] {
            self.send(&format!("{domain}.enable"), json!({}));
        }
        self.send("Page.addScriptToEvaluateOnNewDocument", json!({"source": WATCH}));
        self.look(1360, 860, "light");
        self.go(url);
    }

    pub fn go(&mut self, url: &str) {
        self.run("window.isOld = true");
        self.send("Page.navigate", json!({"url": url}));
        self.wait("!window.isOld && document.readyState == 'complete'");
    }

    pub fn reload(&mut self) {
        let address = self.run("location.href");
        self.go(address.as_str().unwrap());
    }

    pub fn run(&mut self, script: &str) -> Value {
        let call = json!({"expression": script, "returnByValue": true, "awaitPromise": true});
        self.send("Runtime.evaluate", call)["result"]["value"].take()
    }

    /// For a value that is not false, null or empty.
    #[track_caller]
    pub fn wait(&mut self, script: &str) -> Value {
        let deadline = Instant::now() + PATIENCE;
        loop {
            match self.run(&format!("({script}) || null")) {
                Value::Null if Instant::now() < deadline => std::thread::sleep(Duration::from_millis(40)),
                Value::Null => {
                    panic!("never: {script}\n{}\n{:?}", self.run("document.body.innerText"), self.console())
                }
                value => return value,
            }
        }
    }

    /// Waits for a visible element that has this text, and gives all its text.
    #[track_caller]
    pub fn see(&mut self, selector: &str, text: &str) -> String {
        self.wait(&format!("[{}].map(it => [it.innerText])[0]", found(selector, text)))[0]
            .as_str()
            .unwrap_or_default()
            .to_owned()
    }

    #[track_caller]
    pub fn see_no(&mut self, selector: &str, text: &str) {
        self.wait(&format!("!{}", found(selector, text)));
    }

    /// Does something with an element once the page is not about to replace it.
    #[track_caller]
    fn with(&mut self, selector: &str, text: &str, action: &str) -> Value {
        let it = found(selector, text);
        self.wait(&format!("!fetching && (it => {{ {action} }})((window.target = () => {it})())"))
    }

    #[track_caller]
    pub fn hover(&mut self, selector: &str, text: &str) -> Value {
        let aim = "it.scrollIntoView({block: 'nearest'}); const box = it.getClientRects()[0]; \
                   return {x: box.x + box.width / 2, y: box.y + box.height / 2}";
        let place = self.with(selector, text, aim);
        self.mouse("mouseMoved", &place);
        place
    }

    #[track_caller]
    pub fn click(&mut self, selector: &str, text: &str) {
        wait_until(&format!("a click lands on {selector} {text:?}"), || {
            let place = self.hover(selector, text);
            self.mouse("mousePressed", &place);
            self.mouse("mouseReleased", &place);
            self.run("window.missed") == false
        });
    }

    pub fn mouse(&mut self, kind: &str, place: &Value) {
        let button = if kind == "mouseMoved" { "none" } else { "left" };
        let event =
            json!({"type": kind, "x": place["x"], "y": place["y"], "button": button, "clickCount": 1});
        self.send("Input.dispatchMouseEvent", event);
    }

    /// Replaces what a field holds.
    #[track_caller]
    pub fn fill(&mut self, selector: &str, text: &str) {
        self.with(selector, "", "it.focus(); it.select(); return true");
        self.send("Input.insertText", json!({"text": text}));
    }

    #[track_caller]
    pub fn enter(&mut self, selector: &str, text: &str) {
        self.fill(selector, text);
        self.press("Enter");
    }

    pub fn press(&mut self, key: &str) {
        let text = if key == "Enter" { "\r" } else { "" };
        self.send("Input.dispatchKeyEvent", json!({"type": "keyDown", "key": key, "text": text}));
    }

    pub fn drop_file(&mut self, file: &Path) {
        self.with("#composer", "", "return !!it");
        for kind in ["dragEnter", "dragOver", "drop"] {
            let data = json!({"items": [], "files": [file], "dragOperationsMask": 1});
            self.send("Input.dispatchDragEvent", json!({"type": kind, "x": 700, "y": 300, "data": data}));
        }
    }

    /// Waits for a download whose name ends so.
    pub fn downloaded(&self, ending: &str) -> String {
        let find = || {
            let mut paths = fs::read_dir(self.folder.path()).unwrap().map(|it| it.unwrap().path());
            paths.find(|path| {
                path.to_string_lossy().ends_with(ending) && path.metadata().is_ok_and(|it| it.len() > 0)
            })
        };
        wait_until("it is downloaded", || find().is_some());
        fs::read_to_string(find().unwrap()).unwrap()
    }

    /// Checks that the page fits a phone.
    #[track_caller]
    pub fn snap(&mut self, name: &str) {
        for (look, width, height, scheme) in
            [("light", 1360, 860, "light"), ("dark", 1360, 860, "dark"), ("phone", 390, 800, "light")]
        {
            self.look(width, height, scheme);
            if let Some(folder) = env::var_os("ALALA_SCREENSHOTS").map(PathBuf::from) {
                let picture = self.send("Page.captureScreenshot", json!({}));
                let bytes = BASE64_STANDARD.decode(picture["data"].as_str().unwrap()).unwrap();
                fs::write(folder.join(format!("{name}-{look}.png")), bytes).unwrap();
            }
        }
        let fits = "[...document.querySelectorAll('html, #scroller, .content')].every(it => it.scrollWidth <= it.clientWidth)";
        assert_eq!(self.run(fits), true, "{name} is too wide for a phone");
        self.look(1360, 860, "light");
    }

    #[track_caller]
    pub fn has_clean_console(&mut self) {
        assert_eq!(self.console(), "");
    }

    /// All that any tab wrote there so far.
    pub fn console(&mut self) -> String {
        self.run("0");
        self.chromium.console.join("\n")
    }

    fn look(&mut self, width: u32, height: u32, scheme: &str) {
        let size = json!({"width": width, "height": height, "deviceScaleFactor": 1, "mobile": false});
        self.send("Emulation.setDeviceMetricsOverride", size);
        self.send(
            "Emulation.setEmulatedMedia",
            json!({"features": [{"name": "prefers-color-scheme", "value": scheme}]}),
        );
    }

    fn send(&mut self, method: &str, params: Value) -> Value {
        self.chromium.send(&self.tab, method, params)
    }
}

fn found(selector: &str, text: &str) -> String {
    let (selector, text) = (json!(selector), json!(text));
    format!(
        "[...document.querySelectorAll({selector})].find(it => it.checkVisibility({{visibilityProperty: true}}) && it.textContent.includes({text}))"
    )
}
