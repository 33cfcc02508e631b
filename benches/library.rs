//! Times the library for the Python suites: `library STORE OPERATION REQUESTS THREADS`.
//!
//! Answers each JSON line of REQUESTS, over and over for a second, and prints the seconds that one
//! answer takes. With several threads that is the inverse of their joint rate.

use std::hint::black_box;
use std::time::{Duration, Instant};

use goeswith::{Engine, Error, QueryRequest};
use serde::de::DeserializeOwned;

type Fault = Box<dyn std::error::Error>;

fn time<Q: DeserializeOwned + Sync, A>(
    lines: &str,
    threads: usize,
    answer: impl Fn(&Q) -> Result<A, Error> + Sync,
) -> Result<f64, Fault> {
    let requests = lines.lines().map(serde_json::from_str).collect::<Result<Vec<Q>, _>>()?;
    let pass = || {
        requests
            .iter()
            .try_for_each(|request| answer(request).map(|answer| drop(black_box(answer))))
    };
    // The first pass may build an index, and checks each block of the snapshot that it reads.
    pass()?;
    let started = Instant::now();
    let work = || {
        let mut answered = 0;
        while started.elapsed() < Duration::from_secs(1) {
            pass()?;
            answered += requests.len();
        }
        Ok::<_, Error>(answered as f64 / started.elapsed().as_secs_f64())
    };
    let rate = std::thread::scope(|scope| {
        let workers: Vec<_> = (0..threads).map(|_| scope.spawn(work)).collect();
        workers
            .into_iter()
            .map(|worker| worker.join().expect("no answer panics"))
            .sum::<Result<f64, _>>()
    })?;
    Ok(1.0 / rate)
}

fn main() -> Result<(), Fault> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let [store, operation, requests, threads] = &arguments[..] else {
        println!("Run the benchmarks with benches/run.py; see docs/benchmarks.md.");
        return Ok(());
    };
    let (shop, lines, threads) =
        (Engine::open(&store.parse()?)?, std::fs::read_to_string(requests)?, threads.parse()?);
    let seconds = match operation.as_str() {
        "recommend" => time(&lines, threads, |request| shop.recommend(request)),
        "similar" => time(&lines, threads, |request| shop.similar(request)),
        "degree" => time(&lines, threads, |request| shop.degree(request)),
        "complements" => time(&lines, threads, |request| shop.complements(request)),
        "configure" => time(&lines, threads, |request| shop.configure(request)),
        "query" => {
            time(&lines, threads, |request: &QueryRequest| shop.query(request, std::io::sink()))
        }
        other => Err(format!("no operation is called {other}").into()),
    }?;
    println!("{seconds}");
    Ok(())
}
