//! Shell completions and manual pages.

use crate::harness::on_cases;

#[test]
fn every_shell_gets_the_commands_and_options() {
    for shell in ["bash", "elvish", "fish", "powershell", "zsh"] {
        let ran = on_cases(&format!("completions {shell}"));
        assert!(
            ran.code == 0 && ran.stdout.contains("reach") && ran.stdout.contains("relation"),
            "{shell}"
        );
    }
    assert_eq!(on_cases("completions csh").code, 2);
}

#[test]
fn there_is_a_page_for_the_program_and_for_each_command() {
    let page = on_cases("man").stdout;
    assert!(page.contains(".TH refine 1") && page.contains("refine\\-check(1)"), "{page}");
    let page = on_cases("man check").stdout;
    assert!(page.contains(".TH refine-check 1") && page.contains("\\-\\-relation"), "{page}");
    let slip = on_cases("man chek");
    assert!(slip.code == 2 && slip.stderr.contains("did you mean `check`?"), "{}", slip.stderr);
}
