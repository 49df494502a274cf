use std::process::ExitCode;

/// OxiDD's worker thread stays idle, but would reserve 1 GiB of address space for its stack.
const OXIDD_STACK_BYTES: &str = "1048576";

#[global_allocator]
static ALLOCATOR: refine::Allocator = refine::Allocator;

fn main() -> ExitCode {
    // SAFETY: no other thread has started, so nothing reads the environment meanwhile.
    unsafe { std::env::set_var("OXIDD_STACK_SIZE", OXIDD_STACK_BYTES) };
    refine::run_command_line(std::env::args_os().collect())
}
