//! Faults for the tests to cause, through `NINEFOLD_FAULT`: `fail` or `slow` on every image, or `abort:NAME` or `hang:NAME` on
//! the image of that name. `NAME#3` is its page 3.

use ninefold_pipeline::InputPage;

use crate::workers::lease::Halt;

pub(crate) fn strike(pages: &[InputPage]) -> Result<(), Halt> {
    let fault = std::env::var("NINEFOLD_FAULT").unwrap_or_default();
    let is_named = |page: &InputPage, name: &str| {
        page.image().file == name || format!("{}#{}", page.image().file, page.number()) == name
    };
    match fault.split_once(':').filter(|(_, name)| pages.iter().any(|page| is_named(page, name))) {
        Some(("abort", _)) => std::process::abort(),
        Some(("hang", _)) => loop {
            std::thread::park();
        },
        _ if fault == "slow" => {
            std::thread::sleep(std::time::Duration::from_millis(30) * pages.len() as u32);
            Ok(())
        }
        _ if fault == "fail" => Err(Halt::Passing("this worker is broken".to_owned())),
        _ => Ok(()),
    }
}
