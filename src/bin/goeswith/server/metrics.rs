//! What `/metrics` reports.

use prometheus_client::encoding::{EncodeLabelSet, text};
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::{Registry, Unit};

pub const MEDIA_TYPE: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

#[derive(Clone, Debug, Hash, PartialEq, Eq, EncodeLabelSet)]
struct Labels {
    route: String,
    status: u16,
}

pub struct Metrics {
    registry: Registry,
    requests: Family<Labels, Counter>,
    durations: Family<Labels, Histogram>,
    version: Gauge,
    writable: Gauge,
}

impl Metrics {
    pub fn new() -> Self {
        let mut registry = Registry::with_prefix("goeswith");
        let (requests, version, writable) = (Family::default(), Gauge::default(), Gauge::default());
        let durations = Family::<_, _>::new_with_constructor(|| {
            Histogram::new(exponential_buckets(0.0001, 3.0, 12))
        });
        registry.register("requests", "Requests answered", Family::clone(&requests));
        registry.register_with_unit(
            "request_duration",
            "Time to answer",
            Unit::Seconds,
            durations.clone(),
        );
        registry.register(
            "store_version",
            "The version that answers come from",
            Gauge::clone(&version),
        );
        registry.register("store_writable", "1 while writes are taken", Gauge::clone(&writable));
        Self { registry, requests, durations, version, writable }
    }

    pub fn record(&self, route: &str, status: u16, seconds: f64) {
        let labels = Labels { route: route.into(), status };
        self.requests.get_or_create(&labels).inc();
        self.durations.get_or_create(&labels).observe(seconds);
    }

    pub fn text(&self, version: i64, is_writable: bool) -> String {
        self.version.set(version);
        self.writable.set(is_writable.into());
        let mut report = String::new();
        text::encode(&mut report, &self.registry).expect("writing to a string cannot fail");
        report
    }
}
