//! Live writes.

use axum::http::Method;
use goeswith::NeedWrite;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Nothing, Routes, write};

/// A product's stock.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct StockWrite {
    /// At 0 the product is not recommended.
    stock: i32,
}

/// Needs to state or take back, all or none.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct NeedsWrite {
    needs: Vec<NeedWrite>,
}

/// Attributes to publish or to keep private.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct AttributesWrite {
    attributes: Vec<String>,
    /// Whether callers with no key may see and filter by them.
    public: bool,
}

/// What was erased.
#[derive(Serialize, ToSchema)]
struct Erased {
    /// False if the store held nothing of the customer.
    erased: bool,
    orders: usize,
}

pub fn add(routes: &mut Routes) {
    routes.json(
        write(Method::PUT, "/v1/products/{id}", "Add a product, or change the given fields"),
        |engine, id, product| engine.put_product(id, &product),
    );
    routes.json(
        write(Method::DELETE, "/v1/products/{id}", "Delete a product or a variant"),
        |engine, id, Nothing {}| engine.delete_product(id),
    );
    routes.json(
        write(Method::POST, "/v1/batch", "Write products, deletions and orders, all or none"),
        |engine, _, batch| engine.write_batch(&batch),
    );
    routes.json(
        write(Method::PUT, "/v1/products/{id}/stock", "Set the stock"),
        |engine, id, StockWrite { stock }| engine.set_stock(id, stock),
    );
    routes.json(
        write(Method::POST, "/v1/needs", "State or take back needs"),
        |engine, _, NeedsWrite { needs }| engine.set_needs(&needs),
    );
    routes.json(write(Method::POST, "/v1/rules", "Pin, block or boost"), |engine, _, rule| {
        engine.set_rule(&rule)
    });
    routes.json(
        write(Method::POST, "/v1/attributes", "Publish attributes, or keep them private"),
        |engine, _, AttributesWrite { attributes, public }| engine.set_public(&attributes, public),
    );
    routes.json(write(Method::POST, "/v1/orders", "Store an order, once"), |engine, _, order| {
        engine.add_order(&order)
    });
    routes.json(
        write(Method::DELETE, "/v1/customers/{id}", "Erase a customer and their orders"),
        |engine, id, Nothing {}| {
            engine
                .forget(id)
                .map(|orders| Erased { erased: orders.is_some(), orders: orders.unwrap_or(0) })
        },
    );
}
