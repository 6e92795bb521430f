//! A target under libFuzzer, which keeps the inputs that reach new code. `scripts/fuzz` links it in.

use std::collections::HashSet;
use std::ffi::{CString, c_char, c_int};
use std::panic::{self, AssertUnwindSafe};
use std::path::PathBuf;
use std::sync::{Mutex, OnceLock};
use std::time::Duration;
use std::{env, fs, process, slice, thread};

use fastrand::Rng;

use super::mutation::{Mutator, pumped};

/// In CPU seconds.
const HANG: f64 = 10.0;
/// In bytes.
const LONG: usize = 64_000;

static MUTATOR: OnceLock<Mutator> = OnceLock::new();
static LAST_PANIC: Mutex<(String, String)> = Mutex::new((String::new(), String::new()));
static mut STEP: Option<*mut dyn FnMut(&[u8])> = None;

unsafe extern "C" {
    fn LLVMFuzzerRunDriver(
        count: &mut c_int,
        arguments: &mut *const *const c_char,
        step: unsafe extern "C" fn(*const u8, usize) -> c_int,
    ) -> c_int;
    fn LLVMFuzzerMutate(data: *mut u8, size: usize, most: usize) -> usize;
}

/// Ends the process after `FUZZ_SECONDS` of CPU time. It goes on past a panic, to find the next kind.
pub fn run(seeds: &[impl AsRef<str>], mut target: impl FnMut(&[u8]) -> bool) {
    let seconds: f64 = env::var("FUZZ_SECONDS").unwrap().parse().unwrap();
    let folder = PathBuf::from(env::var_os("FUZZ_FOLDER").unwrap());
    let (seeds, corpus) = (&MUTATOR.get_or_init(|| Mutator::new(seeds)).seeds, folder.join("corpus"));
    fs::create_dir_all(&corpus).unwrap();
    (0..)
        .zip(seeds)
        .for_each(|(number, seed)| fs::write(corpus.join(format!("seed-{number}")), seed).unwrap());
    panic::set_hook(Box::new(|panic| {
        *LAST_PANIC.lock().unwrap() = (panic.location().unwrap().to_string(), panic.to_string());
    }));
    // On an abort, libFuzzer saves the input that was running.
    thread::spawn(move || {
        while cpu_seconds() < seconds + HANG {
            thread::sleep(Duration::from_secs(1));
        }
        process::abort()
    });

    let (mut faults, mut runs, mut random, mut pumping) = (HashSet::new(), 0, Rng::new(), 0.0);
    let mut step = |input: &[u8]| {
        let mut report = |kind: String, what: &str, input: &[u8]| {
            if faults.insert(kind) {
                let file = folder.join(format!("fault-{}", faults.len()));
                fs::write(&file, input).unwrap();
                eprintln!("fault: {}: {:.400}", file.display(), what.replace('\n', " "));
            }
        };
        let mut timed = |input: &[u8]| {
            let start = cpu_seconds();
            if panic::catch_unwind(AssertUnwindSafe(|| target(input))).is_err() {
                let (place, message) = LAST_PANIC.lock().unwrap().clone();
                report(place, &message, input);
            }
            runs += 1;
            cpu_seconds() - start
        };
        timed(input);
        // A third of the time goes to long inputs, which show deep recursion and quadratic work.
        if pumping < cpu_seconds() / 3.0 {
            let grown = pumped(&seeds[random.usize(..seeds.len())], &mut random);
            let [short, long] = [LONG / 8, LONG].map(|bytes| {
                let input = grown(bytes);
                fs::write(folder.join("last-long-input"), &input).unwrap();
                timed(input.as_bytes())
            });
            pumping += short + long + 1e-4;
            if long > 0.02 && long > 24.0 * short {
                let what = format!("8 times the input took {:.0} times as long", long / short);
                report("growth".to_owned(), &what, grown(LONG).as_bytes());
            }
        }
        if cpu_seconds() > seconds {
            eprintln!("done: {runs} runs in {:.0} s, {} faults", cpu_seconds(), faults.len());
            // SAFETY: it ends the process, without the handler that takes an exit for a crash.
            unsafe { libc::_exit(faults.len().min(1) as c_int) }
        }
    };

    let prefix = format!("-artifact_prefix={}/", folder.display());
    let arguments = ["fuzz", "-max_len=4096", "-len_control=0", &prefix, corpus.to_str().unwrap()];
    let arguments = arguments.map(|argument| CString::new(argument).unwrap());
    let pointers = arguments.each_ref().map(|argument| argument.as_ptr());
    // SAFETY: the driver never returns, so all that it is given outlives it, and it runs on this thread only.
    unsafe {
        STEP = Some(std::mem::transmute(&mut step as &mut dyn FnMut(&[u8])));
        LLVMFuzzerRunDriver(&mut (pointers.len() as c_int), &mut pointers.as_ptr(), take_step);
    }
}

unsafe extern "C" fn take_step(data: *const u8, size: usize) -> c_int {
    // SAFETY: `run` has set the step, and libFuzzer gives `size` bytes.
    unsafe { (*STEP.unwrap())(slice::from_raw_parts(data, size)) };
    0
}

#[unsafe(no_mangle)]
unsafe extern "C" fn LLVMFuzzerCustomMutator(data: *mut u8, size: usize, most: usize, seed: u32) -> usize {
    let mut random = Rng::with_seed(seed.into());
    // SAFETY: libFuzzer gives `size` bytes in a buffer of `most`.
    unsafe {
        if random.u8(..4) == 0 {
            return LLVMFuzzerMutate(data, size, most);
        }
        let mutant = MUTATOR.wait().mutate(&super::text(slice::from_raw_parts(data, size)), &mut random);
        data.copy_from(mutant.as_ptr(), mutant.len().min(most));
        mutant.len().min(most)
    }
}

fn cpu_seconds() -> f64 {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: it only writes to `time`.
    unsafe { libc::clock_gettime(libc::CLOCK_PROCESS_CPUTIME_ID, &mut time) };
    time.tv_sec as f64 + time.tv_nsec as f64 / 1e9
}
