//! The worker processes, started on demand. One that is dropped is killed, so a query also stops
//! when its caller hangs up.

use std::io;
use std::process::Stdio;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use axum::http::StatusCode;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::process::{Child, ChildStdin, ChildStdout, Command};

use super::message::{Job, Reply, line};
use super::worker::WORKER_COMMAND;
use crate::server::lane::Lane;
use crate::server::problem::Problem;

pub struct Pool {
    lane: Lane,
    idle: Mutex<Vec<Worker>>,
}

struct Worker {
    process: Child,
    input: ChildStdin,
    output: BufReader<ChildStdout>,
}

impl Pool {
    pub fn new() -> Self {
        // More than the cores, so that a few runaway queries leave room for others.
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        Self { lane: Lane::new(cores + 2, 256), idle: Mutex::default() }
    }

    pub async fn ask(&self, job: &Job) -> Result<(Reply, Vec<u8>), Problem> {
        let _place = self.lane.enter().await?;
        let mut worker = self.take().map_err(|error| {
            tracing::error!(%error, "cannot start a query worker");
            Problem::busy()
        })?;
        let stopped = |limit: String| {
            Problem::new(
                StatusCode::UNPROCESSABLE_ENTITY,
                format!("the query was stopped at its {limit}"),
            )
        };
        match tokio::time::timeout(Duration::from_secs(job.seconds.into()), worker.ask(job)).await {
            Ok(Ok(answer)) => {
                self.idle.lock().unwrap_or_else(PoisonError::into_inner).push(worker);
                Ok(answer)
            }
            Ok(Err(_)) => Err(stopped(format!(
                "memory limit of {} MiB; narrow it, or raise --query-memory",
                job.mebibytes
            ))),
            Err(_) => Err(stopped(format!(
                "time limit of {} s; narrow it, or raise --query-timeout",
                job.seconds
            ))),
        }
    }

    fn take(&self) -> io::Result<Worker> {
        let idle = || self.idle.lock().unwrap_or_else(PoisonError::into_inner).pop();
        while let Some(mut worker) = idle() {
            if worker.process.try_wait()?.is_none() {
                return Ok(worker);
            }
        }
        Worker::start()
    }
}

impl Worker {
    fn start() -> io::Result<Self> {
        // On Linux this is the running binary even after an upgrade has replaced its file.
        let binary = if cfg!(target_os = "linux") {
            "/proc/self/exe".into()
        } else {
            std::env::current_exe()?
        };
        let mut command = Command::new(binary);
        command.arg(WORKER_COMMAND).env_clear().kill_on_drop(true);
        let mut process =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
        let (input, output) =
            process.stdin.take().zip(process.stdout.take()).expect("both are piped");
        Ok(Self { process, input, output: BufReader::with_capacity(1 << 16, output) })
    }

    async fn ask(&mut self, job: &Job) -> io::Result<(Reply, Vec<u8>)> {
        self.input.write_all(&line(job)?).await?;
        let mut head = Vec::new();
        self.output.read_until(b'\n', &mut head).await?;
        let reply = serde_json::from_slice(&head)?;
        let mut results =
            vec![0; if let Reply::Results { length, .. } = reply { length } else { 0 }];
        self.output.read_exact(&mut results).await?;
        Ok((reply, results))
    }
}
