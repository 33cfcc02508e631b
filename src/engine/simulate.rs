//! `simulate`: the files of a made-up shop. It needs no [`Engine`](super::Engine).

use super::Error;
use crate::data::field::FieldProblem;
use crate::engine::simulator::{BUILT_IN, Patterns, Simulator};
use crate::ingest::import::Input;

/// The size and kind of a shop to make up.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
pub struct SimulateRequest {
    /// How many products [default: 180]
    #[cfg_attr(feature = "cli", arg(long, value_name = "N"))]
    pub products: Option<usize>,
    /// How many customers [default: 300]
    #[cfg_attr(feature = "cli", arg(long, value_name = "N"))]
    pub customers: Option<usize>,
    /// How many orders [default: 3 for each customer]
    #[cfg_attr(feature = "cli", arg(long, value_name = "N"))]
    pub orders: Option<usize>,
    /// The same seed gives the same shop [default: 0]
    #[cfg_attr(feature = "cli", arg(long))]
    pub seed: Option<u64>,
    /// A table of patterns, in place of [`Simulation::PATTERNS`]
    #[cfg_attr(feature = "cli", arg(skip))]
    pub patterns: Option<Input>,
}

/// A made-up shop, as CSV text that `load` reads.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Simulation {
    /// The table of products.
    pub products: String,
    /// The table of customers, with their segments.
    pub customers: String,
    /// The table of orders.
    pub orders: String,
}

impl Simulation {
    /// The built-in patterns, of a computer shop, as CSV text.
    pub const PATTERNS: &str = BUILT_IN;

    /// Draws a shop from weighted patterns.
    pub fn new(request: &SimulateRequest) -> Result<Self, Error> {
        const MAX: usize = 10_000_000;
        let count = |field, asked: usize, min: usize| match (min..=MAX).contains(&asked) {
            true => Ok(asked),
            false => Err(FieldProblem::OutOfRange { min: min as u64, max: MAX as u64 }.of(field)),
        };
        let products = count("products", request.products.unwrap_or(180), 1)?;
        let customers = count("customers", request.customers.unwrap_or(300), 1)?;
        let orders = count("orders", request.orders.unwrap_or((3 * customers).min(MAX)), 0)?;
        let built_in =
            Input::Bytes { name: "patterns.csv".into(), bytes: BUILT_IN.as_bytes().into() };
        let patterns = Patterns::read(request.patterns.as_ref().unwrap_or(&built_in))?;
        let mut simulator = Simulator::new(&patterns, request.seed.unwrap_or(0));
        Ok(Self {
            products: simulator.products(products),
            customers: simulator.customers(customers),
            orders: simulator.orders(orders),
        })
    }
}
