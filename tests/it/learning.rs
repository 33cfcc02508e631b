//! `complete`, `likely`, `rules`, `popular` and `auto`.

use serde_json::Value;

use crate::planted::{self, Order, class};
use crate::support::{Scratch, assert_has, ids};

fn recommend(shop: &Scratch, arguments: &str) -> Value {
    shop.json(&Vec::from_iter(["recommend"].into_iter().chain(arguments.split_whitespace())))
}

fn holding(orders: &[Order], products: &[&str]) -> usize {
    orders
        .iter()
        .filter(|order| products.iter().all(|&id| order.products.iter().any(|held| held == id)))
        .count()
}

#[test]
fn complete_learns_complements_and_keeps_to_two_of_a_class() {
    let shop = planted::shop(&planted::orders(1, 400, true));
    let list = recommend(&shop, "--basket Pasta-0");
    assert_eq!(list, recommend(&shop, "--basket Pasta-0 --strategy complete"));
    assert_eq!(Vec::from_iter(ids(&list)[..2].iter().map(|id| class(id))), ["Pesto", "Pesto"]);
    assert_eq!(list["items"][0]["reason"], "Often bought with Pasta no. 0");
    let all = recommend(&shop, "--basket Pasta-0 --basket Soap-1 -n 100");
    let classes: Vec<_> = ids(&all).into_iter().map(class).collect();
    assert!(classes.iter().all(|one| classes.iter().filter(|other| one == *other).count() <= 2));
    assert!(!classes.contains(&"Pasta") && !classes.contains(&"Soap"));
    assert_has(&all["notes"].to_string(), &["the list is short"]);
    let wider = recommend(&shop, "--basket Pasta-0 --max-per-class 4 -n 4");
    assert_eq!(Vec::from_iter(ids(&wider).into_iter().map(class)), ["Pesto"; 4]);
    assert_eq!(all, recommend(&shop, "--basket Soap-1 --basket Pasta-0 -n 100"));
    assert_eq!(ids(&recommend(&shop, "--basket Pasta-0 --strategy likely -n 100")).len(), 79);

    let why =
        |product| recommend(&shop, &format!("--basket Pasta-0 --why {product}"))["why"].to_string();
    assert_has(&why("Pasta-1"), &["a class that is in the basket"]);
    assert_has(&why(ids(&list)[0]), &["is number 1", "orders with Pasta no. 0; lift"]);
    let odds = recommend(&shop, "--basket Pasta-0 --strategy likely --why Pesto-0");
    assert_has(&odds["why"].to_string(), &["its odds are ×"]);

    shop.write("needs.csv", "id,need,optional\nPasta,Foil,yes\nPasta,Candles,no\n");
    shop.ok(&["load", "needs.csv"]);
    let list = recommend(&shop, "--basket Pasta-0");
    assert_eq!(
        Vec::from_iter(ids(&list)[..3].iter().map(|id| class(id))),
        ["Candles", "Foil", "Pesto"]
    );
    shop.ok(&["merchant", "boost", "Bleach-3", "1000"]);
    assert_eq!(ids(&recommend(&shop, "--basket Rice-0"))[0], "Bleach-3");
}

#[test]
fn baselines_and_reasons_agree_with_plain_counts() {
    let orders = planted::orders(2, 250, true);
    let shop = planted::shop(&orders);
    let table = planted::products();
    let products: Vec<_> =
        table.lines().skip(1).map(|line| line.split(',').next().unwrap()).collect();
    let best = |count: &dyn Fn(&str) -> usize, whole: usize| {
        let mut shares: Vec<_> =
            products.iter().map(|id| count(id) as f64 / whole as f64).collect();
        shares.sort_by(|a, b| b.total_cmp(a));
        shares[..10].to_vec()
    };
    let scores = |list: Value| {
        Vec::from_iter(
            list["items"].as_array().unwrap().iter().map(|item| item["score"].as_f64().unwrap()),
        )
    };
    let agree = |a: Vec<f64>, b: Vec<f64>| {
        assert!(
            a.len() == b.len() && a.iter().zip(&b).all(|(a, b)| (a - b).abs() <= 0.005 * b),
            "{a:?} {b:?}"
        )
    };
    let with_pasta =
        |id: &str| if id == "Pasta-0" { 0 } else { holding(&orders, &[id, "Pasta-0"]) };
    agree(
        scores(recommend(&shop, "--basket Pasta-0 --strategy rules")),
        best(&with_pasta, holding(&orders, &["Pasta-0"])),
    );
    agree(scores(recommend(&shop, "")), best(&|id| holding(&orders, &[id]), orders.len()));

    let figure = regex::Regex::new(
        r"^(?:(\w+): )?in (\d+)(%?) of the (\d+) orders with (\w+)(?: no\. (\d))?(?:; lift .*)?$",
    )
    .unwrap();
    let count = |names: &[&str]| {
        let holds = |order: &Order, name: &str| {
            order.products.iter().any(|id| id == name || class(id) == name)
        };
        orders.iter().filter(|order| names.iter().all(|name| holds(order, name))).count()
    };
    let mut checked = 0;
    for arguments in
        ["Pasta-0 --strategy likely", "Flour-1 --basket Pasta-2", "Yeast-2 --strategy rules"]
    {
        for item in recommend(&shop, &format!("--basket {arguments}"))["items"].as_array().unwrap()
        {
            let Some(said) = item["details"].as_str().and_then(|text| figure.captures(text)) else {
                continue;
            };
            let anchor = said
                .get(6)
                .map_or(said[5].to_owned(), |number| format!("{}-{}", &said[5], number.as_str()));
            let subject = said.get(1).map_or(item["id"].as_str().unwrap(), |class| class.as_str());
            let (both, all) = (count(&[subject, &anchor]), count(&[&anchor]));
            let part = if said[3].is_empty() {
                both
            } else {
                (100.0 * both as f64 / all as f64).round() as usize
            };
            assert_eq!((&said[2], &said[4]), (&*part.to_string(), &*all.to_string()), "{item}");
            checked += 1;
        }
    }
    assert!(checked > 12, "{checked}");
}

#[test]
fn likely_finds_a_habit_and_says_how_often() {
    let mut orders = planted::orders(3, 400, true);
    orders.iter_mut().for_each(|order| order.products.push(format!("Oats-{}", order.customer % 4)));
    orders.extend((0..7).map(|visit| Order {
        customer: 99,
        day: 9 * visit,
        products: vec!["Oats-1".into()],
    }));
    let shop = planted::shop(&orders);
    let list = recommend(&shop, "--customer c99");
    assert_eq!(ids(&list)[0], "Oats-1");
    assert_eq!(
        list["items"][0]["details"],
        "you buy this about every 9 days: 7 of your last 7 orders"
    );
    assert!(!ids(&recommend(&shop, "--customer c99 --unseen")).contains(&"Oats-1"));
    let stranger = recommend(&shop, "--customer nobody");
    assert_eq!(stranger["items"], recommend(&shop, "--strategy popular")["items"]);
}

#[test]
fn a_product_is_recommended_and_has_a_list_before_its_first_sale() {
    let mut orders = planted::orders(4, 400, true);
    orders
        .iter_mut()
        .for_each(|order| order.products.retain(|id| id != "Pasta-3" && id != "Pesto-3"));
    orders.retain(|order| !order.products.is_empty());
    let shop = planted::shop(&orders);
    assert_eq!(class(ids(&recommend(&shop, "--basket Pasta-3"))[0]), "Pesto");
    shop.write("new.csv", "id,name,category\nSoap-9,Soap no. 9,Household > Soap\nFoil-9,Foil no. 9,Household > Foil\n");
    shop.ok(&["load", "new.csv"]);
    shop.write("unsold.txt", "Soap-9\nPesto-3\nFoil-9\n");
    assert_eq!(ids(&recommend(&shop, "--basket Pasta-0 --only unsold.txt"))[0], "Pesto-3");
}

#[test]
fn few_orders_or_none_give_a_fallback_that_says_so() {
    for (count, note) in [(0, "no orders"), (1, "too few orders (1)"), (12, "too few orders (12)")]
    {
        let shop = Scratch::loaded(&[("products.csv", &planted::products())]);
        if count > 0 {
            shop.write("orders.csv", planted::table(&planted::orders(5, count, true)));
            shop.ok(&["load", "orders.csv"]);
        }
        let list = recommend(&shop, "--basket Pasta-0 --basket unheard-of --strategy likely");
        assert_eq!(ids(&list).len(), 10);
        assert_has(&list["notes"].to_string(), &[note, "unheard-of"]);
        for arguments in [
            "",
            "--strategy likely",
            "--strategy rules --basket Pasta",
            "--customer c1 --strategy complete",
        ] {
            assert_eq!(ids(&recommend(&shop, arguments)).len(), 10, "{count} orders: {arguments}");
        }
    }
}

#[test]
fn the_model_does_not_depend_on_the_number_of_threads() {
    let shop = planted::files(&planted::orders(6, 120, true));
    let on = |threads| {
        let mut command = shop.command(&[planted::SHOP, "recommend", "--all", "--customer", "c1"]);
        command.env("RAYON_NUM_THREADS", threads).output().unwrap().stdout
    };
    let alone = on("1");
    assert!(alone.len() > 5000 && alone == on("5"));
}
