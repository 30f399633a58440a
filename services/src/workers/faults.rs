//! Faults for the tests to cause, through `NINEFOLD_FAULT`: `fail` or `slow` on every image, or `abort:NAME` or `hang:NAME` on
//! the image of that name.

use ninefold_pipeline::Input;

use crate::workers::lease::Halt;

pub(crate) fn strike(inputs: &[Input]) -> Result<(), Halt> {
    let fault = std::env::var("NINEFOLD_FAULT").unwrap_or_default();
    match fault.split_once(':').filter(|(_, name)| inputs.iter().any(|input| input.image.file == *name)) {
        Some(("abort", _)) => std::process::abort(),
        Some(("hang", _)) => loop {
            std::thread::park();
        },
        _ if fault == "slow" => {
            std::thread::sleep(std::time::Duration::from_millis(30) * inputs.len() as u32);
            Ok(())
        }
        _ if fault == "fail" => Err(Halt::Passing("this worker is broken".to_owned())),
        _ => Ok(()),
    }
}
