//! The `ninefold` command.

fn main() -> std::process::ExitCode {
    #[allow(unsafe_code, reason = "ONNX Runtime reads this from the environment alone")]
    // SAFETY: no other thread exists yet.
    unsafe {
        std::env::set_var("ORT_DISABLE_TELEMETRY", "1");
    }
    ninefold::cli::main(std::env::args_os()).into()
}
