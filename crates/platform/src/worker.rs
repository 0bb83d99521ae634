//! A thread that runs one job at a time for a caller that must not block.
#![allow(unsafe_code)]

use std::cell::Cell;
use std::io;
use std::marker::PhantomData;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::ptr::null_mut;
use std::sync::Arc;
use std::sync::atomic::Ordering::{Acquire, Release};
use std::sync::atomic::{AtomicBool, AtomicPtr};
use std::thread::{self, JoinHandle};

/// Planning and parsing recurse as deep as a patch nests.
const STACK_BYTES: usize = 8 << 20;

type Job<'a> = &'a mut (dyn FnMut() + Send);

#[derive(Default)]
struct Shared {
    /// The address of a [`Job`], until that has been run.
    job: AtomicPtr<()>,
    is_closed: AtomicBool,
}

pub struct Worker {
    shared: Arc<Shared>,
    /// `None` only while it is dropped.
    thread: Option<JoinHandle<()>>,
    /// Two callers at once would overwrite each other's job.
    not_sync: PhantomData<Cell<()>>,
}

impl Shared {
    fn is_busy(&self) -> bool {
        !self.job.load(Acquire).is_null()
    }

    fn serve(&self) {
        while !self.is_closed.load(Acquire) {
            // SAFETY: `Worker::run` keeps the job alive, and leaves it alone, until this is null again.
            match unsafe { self.job.load(Acquire).cast::<Job>().as_mut() } {
                Some(job) => {
                    job();
                    self.job.store(null_mut(), Release);
                }
                None => thread::park(),
            }
        }
    }
}

/// Outlasts the job even if the caller unwinds.
struct Running<'a>(&'a Shared);

impl Drop for Running<'_> {
    fn drop(&mut self) {
        while self.0.is_busy() {
            thread::yield_now();
        }
    }
}

impl Worker {
    pub fn spawn(name: &str) -> io::Result<Self> {
        let shared = Arc::<Shared>::default();
        let (builder, served) = (thread::Builder::new().name(name.into()), shared.clone());
        let thread = builder.stack_size(STACK_BYTES).spawn(move || served.serve())?;
        Ok(Self { shared, thread: Some(thread), not_sync: PhantomData })
    }

    /// Runs `job` on the thread, and calls `wait` until it is done. It takes no lock and does not
    /// allocate. The job may borrow, as that of a scoped thread may, and its panic goes on here.
    ///
    /// # Panics
    /// If `wait` asks for another job.
    pub fn run<R: Send>(&self, job: impl FnOnce() -> R + Send, wait: &mut dyn FnMut()) -> R {
        let (mut job, mut result) = (Some(job), None);
        self.run_erased(
            &mut || result = job.take().map(|job| catch_unwind(AssertUnwindSafe(job))),
            wait,
        );
        let result = result.unwrap_or_else(|| unreachable!("the job has been run"));
        result.unwrap_or_else(|panic| resume_unwind(panic))
    }

    fn run_erased(&self, mut job: Job, wait: &mut dyn FnMut()) {
        assert!(!self.shared.is_busy(), "a worker runs one job at a time");
        self.shared.job.store((&raw mut job).cast(), Release);
        let running = Running(&self.shared);
        self.thread.as_ref().inspect(|thread| thread.thread().unpark());
        while running.0.is_busy() {
            wait();
        }
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        self.shared.is_closed.store(true, Release);
        if let Some(thread) = self.thread.take() {
            thread.thread().unpark();
            // Each job's panic has been caught.
            let _ = thread.join();
        }
    }
}

#[test]
fn a_job_borrows_on_another_thread_and_its_panic_comes_back() {
    let (worker, mut numbers) = (Worker::spawn("jobs").unwrap(), vec![1]);
    let job = || {
        numbers.push(2);
        thread::current().name().map(String::from)
    };
    assert_eq!(worker.run(job, &mut thread::yield_now).as_deref(), Some("jobs"));
    assert_eq!(numbers, [1, 2]);

    let failing = AssertUnwindSafe(|| worker.run(|| panic!("a bug"), &mut thread::yield_now));
    assert_eq!(catch_unwind(failing).unwrap_err().downcast_ref(), Some(&"a bug"));
    assert_eq!(worker.run(|| 3, &mut thread::yield_now), 3);
}
