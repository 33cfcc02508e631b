//! `cluster`, and the shops that `simulate` makes.

use serde_json::{Value, json};

use crate::support::{Run, Scratch, assert_has, checkout, data};

const METHODS: [&str; 4] = ["kmeans", "minibatch", "agnes", "diana"];

fn words(command: &str) -> Vec<&str> {
    command.split(' ').collect()
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap_or_else(|| panic!("{value} is no number"))
}

#[test]
fn two_groups_get_their_measures_and_descriptions() {
    let table = "id,ram,colour\na,1GB,red\nb,2GB,red\nc,3GB,red\nd,20GB,red\ne,22528 MB,red\n";
    let shop = Scratch::loaded(&[("products.csv", table)]);
    for method in METHODS {
        let answer = shop.json(&["cluster", "--no-scale", "--method", method]);
        assert_eq!(answer["assignments"], json!({"a": 0, "b": 0, "c": 0, "d": 1, "e": 1}));
        assert_eq!((&answer["k"], &answer["inertia"]), (&json!(2), &json!(4.0)));
        // The sum of squares about the mean of 9.6 is 437.2.
        assert!((number(&answer["calinski_harabasz"]) - 433.2 / (4.0 / 3.0)).abs() < 1e-9);
        assert_eq!(answer["clusters"][0]["representative"]["id"], "b");
        assert_eq!(answer["clusters"][0]["description"], "ram 2GB (2GB to 3GB), colour red");
    }
    let tree = shop.json(&words("cluster --no-scale --linkage single"));
    assert_eq!(tree["heights"], json!([1.0, 1.0, 2.0, 17.0]));
}

#[test]
fn odd_tables_get_a_result_or_a_clear_error() {
    let shop = Scratch::new();
    shop.write("one.csv", "id,x\na,1\n");
    shop.write("bare.csv", "id,x\na,\nb,\n");
    shop.write("same.csv", "id,x,y\na,0.1,\nb,0.1,\nc,0.1,\n");
    shop.write("gaps.csv", "id,x,y,z\na,NaN,1,7\nb,1,inf,7\nc,2,,7\nd,9,1e99,7\ne,,2,7\n");
    for method in METHODS {
        for (file, k) in [("one.csv", 1), ("bare.csv", 1), ("same.csv", 1), ("gaps.csv", 2)] {
            for scale in ["--seed=1", "--no-scale"] {
                let command =
                    format!("--from {file} cluster --method {method} --plot p.svg {scale}");
                let answer = shop.json(&words(&command));
                assert!(number(&answer["inertia"]) >= 0.0 && number(&answer["k"]) >= k.into());
                assert_eq!(answer["silhouette"].is_null(), k == 1, "{command}");
                let drawn = std::fs::read_to_string(shop.path("p.svg")).unwrap();
                assert!(!drawn.contains("NaN") && !drawn.contains("inf"), "{command}");
            }
        }
    }
    let error = |options: &str| shop.error(&words(&format!("--from same.csv cluster {options}")));
    assert_has(&error("-k 2"), &["k is 2", "distinct attributes is 1"]);
    assert_has(&error("-k 5..2"), &["rising range"]);
    assert_has(&error("--method kmeans --linkage ward"), &["agnes"]);
    assert_has(&error("--plot p.svg --chart dendrogram"), &["--method agnes"]);
    assert_has(&error("--plot same.csv"), &[".svg"]);
}

#[test]
fn a_quadratic_method_refuses_too_many_products() {
    let shop = Scratch::new();
    shop.write(
        "p.csv",
        format!("id,x\n{}", String::from_iter((0..20_001).map(|n| format!("p{n},1\n")))),
    );
    assert_has(&shop.error(&words("--from p.csv cluster --method diana")), &["20001", "kmeans"]);
}

#[test]
fn a_class_or_a_segment_is_clustered_alone() {
    let shop = Scratch::loaded(&[
        ("products.csv", "id,category,x\na,T > A,1\nb,T > A,2\nc,T > B,3\nd,U,4\n"),
        ("customers.csv", "id,segment\nann,Office\nbo,gaming\n"),
        ("orders.csv", "order_id,customer_id,product_id\n1,ann,a\n2,ann,d\n3,bo,b\n"),
    ]);
    let members = |options: &str| {
        let answer = shop.json(&words(&format!("cluster {options}")));
        String::from_iter(answer["assignments"].as_object().unwrap().keys().cloned())
    };
    assert_eq!(members("--class T"), "abc");
    assert_eq!(members("--segment office"), "ad");
    assert_eq!(members("--segment office --class T"), "a");
}

#[test]
fn answers_are_the_same_on_any_number_of_threads() {
    let shop = Scratch::new();
    shop.ok(&words("simulate shop --products 700 --seed 4"));
    let clusterings = METHODS.map(|method| format!("cluster -k 3..5 --method {method}"));
    let lists = ["similar --all -n 2", "recommend --strategy kcrs --customer C001 -n 6"];
    for command in clusterings.iter().map(String::as_str).chain(lists) {
        let [one, three] = ["1", "3"].map(|threads| {
            let mut command = shop.command(&words(&format!("--from shop --json {command}")));
            let run = Run::from(command.env("RAYON_NUM_THREADS", threads).output().unwrap());
            assert_eq!(run.code, Some(0), "{run:?}");
            String::from_iter(run.stdout.lines().filter(|line| !line.contains("fit_seconds")))
        });
        assert!(one == three, "{command}");
    }
}

/// It also pins the random generator, which clusterings share.
#[test]
fn the_pc_shop_is_what_simulate_makes() {
    let shop = Scratch::new();
    shop.ok(&["simulate", "made"]);
    for name in ["products.csv", "customers.csv", "orders.csv"] {
        let read = |folder: std::path::PathBuf| std::fs::read(folder.join(name)).unwrap();
        assert!(read(shop.path("made")) == read(checkout("examples/pc-shop")), "{name}");
    }
    assert_has(&shop.error(&["simulate", "made"]), &["exists", "--force"]);
}

#[test]
fn a_simulated_shop_follows_its_patterns() {
    let shop = Scratch::new();
    shop.write(
        "p.csv",
        "My shop\n\nSegment;Weight;Price;RAM\nwork;3;99,5;4GB|8GB\nplay;1;1 900;64GB\nTotal;4;;\n",
    );
    shop.ok(&words("simulate shop --patterns p.csv --products 2000"));
    let products = std::fs::read_to_string(shop.path("shop/products.csv")).unwrap();
    // 500 are expected, with a deviation of 19.
    assert!((420..580).contains(&products.matches("64GB").count()));
    let play = shop.json(&words("--from shop cluster --segment play -k 1"));
    assert_has(&play["clusters"].to_string(), &["\"RAM 64GB\""]);

    shop.write("p.csv", "segment,weight,price\nwork,1,10\nplay,0,10\n");
    assert_has(&shop.error(&words("simulate x --patterns p.csv")), &["p.csv, line 3", "weight"]);
    shop.write("p.csv", "segment;price\nwork;1.150\n");
    assert_has(&shop.error(&words("simulate x --patterns p.csv")), &["line 2", "thousands"]);
}

/// The rows of a table of numbers as products. `named` tables have a header and row names.
fn products_of(file: &str, is_named: bool) -> Scratch {
    let (text, skip) = (std::fs::read_to_string(data(file)).unwrap(), usize::from(is_named));
    let rows: Vec<Vec<_>> =
        text.lines().skip(skip).map(|line| line.split_whitespace().skip(skip).collect()).collect();
    let header = String::from_iter((0..rows[0].len()).map(|column| format!(",x{column}")));
    let lines = rows.iter().enumerate().map(|(id, row)| format!("p{id},{}\n", row.join(",")));
    Scratch::loaded(&[("points.csv", &format!("id{header}\n{}", String::from_iter(lines)))])
}

#[test]
#[ignore = "reads GOESWITH_TEST_DATA"]
fn trees_have_the_heights_and_coefficients_of_r() {
    let runs = std::fs::read(data("clustering/r-cluster/expected.json")).unwrap();
    let mut runs: Vec<Value> = serde_json::from_slice(&runs).unwrap();
    runs.retain(|run| run["metric"] == "euclidean" && run["data"] != "votes.repub");
    assert_eq!(runs.len(), 4);
    for run in runs {
        let text = |key: &str| run[key].as_str();
        let shop =
            products_of(&format!("clustering/r-cluster/{}.tab", text("data").unwrap()), true);
        let mut command = vec!["cluster", "--no-scale", "--method", text("algorithm").unwrap()];
        command.extend(text("linkage").into_iter().flat_map(|linkage| ["--linkage", linkage]));
        let answer = shop.json(&command);
        let [found, mut expected] = [&answer["heights"], &run["height"]]
            .map(|heights| Vec::from_iter(heights.as_array().unwrap().iter().map(number)));
        expected.sort_by(f64::total_cmp);
        assert_eq!(found.len(), expected.len());
        let coefficients = (number(&answer["coefficient"]), number(&run["coefficient"]));
        for (found, expected) in found.into_iter().zip(expected).chain([coefficients]) {
            assert!((found / expected - 1.0).abs() < 1e-5, "{command:?}: {found}, not {expected}");
        }
    }
}

#[test]
#[ignore = "reads GOESWITH_TEST_DATA"]
fn the_true_k_is_found_on_labelled_sets() {
    for (set, k) in [("s1", 15), ("r15", 15), ("d31", 31), ("hepta", 7)] {
        let shop = products_of(&format!("clustering/{set}.data"), false);
        assert_eq!(shop.json(&words("cluster --no-scale -k 2..40"))["k"], k, "{set}");
    }
}
