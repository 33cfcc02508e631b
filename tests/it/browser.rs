//! The workbench in headless Chromium, driven through WebDriver and mostly by keyboard.

use std::os::unix::fs::MetadataExt;
use std::process::{Child, Stdio};

use serde_json::{Value, json};

use crate::serving::{Client, Server, eventually};
use crate::support::{Scratch, data, free_port, ids};

const ENTER: &str = "\u{E007}";
const RIGHT: &str = "\u{E014}";
const DOWN: &str = "\u{E015}";

struct Browser {
    driver: Child,
    session: Client,
    server: Server,
    shop: Scratch,
}

impl Browser {
    fn open(shop: Scratch, arguments: &[&str]) -> Self {
        let (server, port) = (Server::start(&shop, arguments), free_port());
        let driver = shop
            .program("chromedriver")
            .arg(format!("--port={port}"))
            .stdout(Stdio::null())
            .spawn()
            .unwrap();
        let mut browser = Self {
            driver,
            session: Client::new(&format!("http://127.0.0.1:{port}"), ""),
            server,
            shop,
        };
        eventually("chromedriver listens", || {
            browser.session.try_send("GET /status", &[], b"").is_ok()
        });
        let mut flags = Vec::from_iter(
            "headless disable-gpu disable-quic no-first-run disable-background-networking disable-component-update disable-sync window-size=1280,900"
                .split(' ')
                .map(|flag| format!("--{flag}")),
        );
        // Chromium's sandbox does not start as root.
        flags.extend(
            (browser.shop.path("").metadata().unwrap().uid() == 0).then(|| "--no-sandbox".into()),
        );
        let wanted = json!({ "goog:chromeOptions": { "args": flags }, "goog:loggingPrefs": { "browser": "SEVERE" } });
        let session =
            browser.call("POST /session", json!({ "capabilities": { "alwaysMatch": wanted } }));
        browser.session.url += &format!("/session/{}", session["sessionId"].as_str().unwrap());
        browser.call("POST /url", json!({ "url": browser.server.workbench }));
        browser
    }

    #[track_caller]
    fn call(&self, line: &str, body: Value) -> Value {
        self.session.ok(line, body)["value"].take()
    }

    #[track_caller]
    fn script(&self, script: &str) -> Value {
        self.call("POST /execute/sync", json!({ "script": script, "args": [] }))
    }

    /// Sends keys to the first element at this XPath, once it is there.
    #[track_caller]
    fn press(&self, path: &str, keys: &str) {
        eventually(path, || {
            let found = self.call("POST /elements", json!({ "using": "xpath", "value": path }));
            let id = found[0].as_object().and_then(|element| element.values().next()?.as_str());
            let send = |id| {
                self.session
                    .try_with_key(&format!("POST /element/{id}/value"), &json!({ "text": keys }))
            };
            id.is_some_and(|id| send(id).unwrap().status == 200)
        });
    }

    #[track_caller]
    fn enter(&self, label: &str, keys: &str) {
        self.press(&format!("//label[starts-with(., '{label}')]/*"), keys);
    }

    #[track_caller]
    fn activate(&self, text: &str) {
        self.press(&format!("//*[self::a or self::button][. = '{text}']"), ENTER);
    }

    #[track_caller]
    fn expect(&self, text: &str) {
        eventually(text, || {
            self.script("return document.body.innerText").as_str().unwrap().contains(text)
        });
    }

    /// Saves a picture if `GOESWITH_SCREENSHOTS` names a folder.
    fn picture(&self, name: &str) {
        let Ok(folder) = std::env::var("GOESWITH_SCREENSHOTS") else { return };
        std::thread::sleep(std::time::Duration::from_millis(700));
        self.shop.write("picture", self.call("GET /screenshot", Value::Null).as_str().unwrap());
        let decoded = self.shop.program("base64").args(["-d", "picture"]).output().unwrap();
        std::fs::write(format!("{folder}/{name}.png"), decoded.stdout).unwrap();
    }

    #[track_caller]
    fn assert_no_script_failed(&self) {
        let log = self.call("POST /se/log", json!({ "type": "browser" }));
        assert!(log.as_array().unwrap().iter().all(|entry| entry["source"] == "network"), "{log}");
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        if std::thread::panicking() {
            self.picture("failure");
        }
        let _ = self.session.try_send("DELETE ", &[], b"");
        let _ = self.driver.kill();
        let _ = self.driver.wait();
    }
}

#[test]
#[ignore = "needs Chromium"]
fn a_merchandiser_tries_a_basket_and_edits_needs() {
    let browser = Browser::open(Scratch::new(), &["--example", "supermarket"]);
    browser.enter("Add to the basket", &format!("burger{ENTER}"));
    browser.expect("Burger needs Sauce; Ketchup is a Sauce: degree 0.5");
    assert_eq!(browser.script("return location.hash"), "", "the key has left the address bar");
    browser.picture("recommend");
    browser.enter("Why not", &format!("P101{ENTER}"));
    browser.expect("Oakfold Beef Quarter Pounders passes the filters");

    browser.activate("Hierarchy");
    browser.enter("Find", &format!("burger{ENTER}"));
    browser.expect("class burger");
    browser.picture("hierarchy");
    browser.enter("Add a need", &format!("butter{ENTER}"));
    browser.expect("Burger now needs Butter");
    let degree = || {
        browser.server.ok("POST /v1/degree", json!({ "a": "burger", "b": "butter" }))["degree"]
            .clone()
    };
    assert_eq!(degree(), 1.0);
    browser.press("//tr[td = 'Butter']//button", ENTER);
    browser.expect("Burger no longer needs Butter");
    assert_ne!(degree(), 1.0);
    browser.press("//li[@aria-selected = 'true']", RIGHT);
    browser
        .press("//li[@aria-selected = 'true'][@aria-expanded = 'true']", &format!("{DOWN}{ENTER}"));
    browser.expect("class beef-burger");

    let needs = || browser.server.get("/v1/info")["needs"].as_u64().unwrap();
    let before = needs();
    browser.activate("Suggested needs");
    browser.activate("Accept");
    browser.expect("Accepted");
    assert_eq!(needs(), before + 1);
    browser.picture("suggestions");

    browser.activate("SPARQL");
    browser.activate("Run");
    browser.expect("Rows: ");
    browser.picture("sparql");
    browser.assert_no_script_failed();
}

#[test]
#[ignore = "needs Chromium"]
fn it_shows_clusters_findings_and_a_build() {
    let browser = Browser::open(Scratch::new(), &["--example", "pc-shop"]);
    browser.activate("Clusters");
    browser.expect("silhouette");
    eventually("charts are drawn", || {
        browser.script("return [...document.images].filter(i => i.naturalWidth).length") == 3
    });
    browser.picture("clusters");
    browser.activate("Validation");
    browser.expect("No errors");
    browser.picture("validation");
    browser.activate("Configure");
    browser.enter("What to build", &format!("custom pc{ENTER}"));
    browser.expect("Total ");
    browser.picture("configure");
    browser.enter("Budget", &format!("1{ENTER}"));
    browser.expect("No build is possible");
    browser.assert_no_script_failed();
}

#[test]
#[ignore = "needs Chromium"]
fn a_dropped_file_loads_and_its_names_stay_text() {
    const NAME: &str = "<img src=x onerror=document.title=1><b>Tea</b>";
    let browser = Browser::open(Scratch::new(), &[]);
    browser.expect("The shop is empty");
    let table = json!(format!("id,name,category,need\nT/1,{NAME},Drinks,M1\nM1,Mug,Cups,T/1\n"));
    browser.script(&format!(
        "const dataTransfer = new DataTransfer(); dataTransfer.items.add(new File([{table}], 'products.csv'));
         document.body.dispatchEvent(new DragEvent('drop', {{ dataTransfer, bubbles: true }}));"
    ));
    browser.expect("4 added");
    let drop_priced = || {
        browser.script(
            "const dataTransfer = new DataTransfer();
             dataTransfer.items.add(new File(['id,price\\nX1,1\\nX2,1.2.3.4\\n'], 'more.csv'));
             document.body.dispatchEvent(new DragEvent('drop', { dataTransfer, bubbles: true }));",
        )
    };
    drop_priced();
    browser.expect("the option skip_bad_rows");
    browser.script("document.querySelector('textarea').value = 'skip_bad_rows'");
    drop_priced();
    browser.expect("1 added");
    browser.picture("files");
    assert_eq!(ids(&browser.server.get("/v1/search?q=tea")), ["T/1"]);
    browser.activate("Recommend");
    browser.enter("Add to the basket", &format!("mug{ENTER}"));
    browser.activate(NAME);
    browser.expect("product T/1");
    assert_eq!(browser.script("return document.querySelectorAll('img, b').length"), 0);

    browser.script("sessionStorage.clear()");
    browser.press("//tr[td = 'Mug']//button", ENTER);
    browser.enter("API key", &format!("{}{ENTER}", browser.server.key));
    browser.expect("no longer needs Mug");
    browser.assert_no_script_failed();
}

#[test]
#[ignore = "needs Chromium, and reads GOESWITH_TEST_DATA"]
fn the_full_unspsc_list_is_fetched_a_level_at_a_time() {
    let shop = Scratch::new();
    shop.ok(&["load", &data("unspsc/full-2022.csv.gz")]);
    let browser = Browser::open(shop, &[]);
    browser.activate("Hierarchy");
    browser.enter("Find", &format!("notebook computers{ENTER}"));
    browser.expect("class 43211503");
    browser.press("//li[@aria-selected = 'true'][@aria-label = 'Notebook computers']", DOWN);
    browser.picture("unspsc");
    assert!(
        browser.script("return document.querySelectorAll('*').length").as_u64().unwrap() < 2000
    );
    browser.assert_no_script_failed();
}
