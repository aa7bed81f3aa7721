//! SIGTERM, by which a scheduler stops a job: the statement is cancelled, and the session clears up after itself.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use signal_hook::consts::SIGTERM;
use signal_hook::iterator::Signals;
use signal_hook::low_level::emulate_default_handler;
use skep_base::Cancel;

/// For a run that is waiting for its input or its reader, and so does not notice.
const GRACE: Duration = Duration::from_secs(10);

static IS_TERMINATED: AtomicBool = AtomicBool::new(false);

pub fn cancel_on_signal() -> std::io::Result<()> {
    let mut signals = Signals::new([SIGTERM])?;
    let wait = move || {
        signals.forever().next();
        IS_TERMINATED.store(true, Ordering::SeqCst);
        Cancel::of_process().cancel();
        std::thread::sleep(GRACE);
        end_if_signalled();
    };
    std::thread::Builder::new().name("signals".to_owned()).spawn(wait).map(drop)
}

pub fn is_signalled() -> bool {
    IS_TERMINATED.load(Ordering::SeqCst)
}

/// Ends the process as the signal would have, so that its parent sees why.
pub fn end_if_signalled() {
    if is_signalled() {
        _ = emulate_default_handler(SIGTERM);
    }
}
