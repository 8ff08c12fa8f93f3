use page_state::backend::{Backend, WhyCpu};

#[test]
fn an_address_can_force_a_backend() {
    assert_eq!(Backend::forced_by("?backend=webgpu"), Some(Backend::WebGpu));
    assert_eq!(Backend::forced_by("?a=b&backend=cpu"), Some(Backend::Cpu(WhyCpu::Forced)));
    for query in ["", "?", "?backend", "?backend=cuda", "?other=cpu"] {
        assert_eq!(Backend::forced_by(query), None, "{query}");
    }
}

#[test]
fn a_dead_worker_is_replaced_twice_and_on_the_cpu() {
    let first = Backend::after_crash(1, Some(Backend::WebGpu));
    assert_eq!(first, Some(Backend::Cpu(WhyCpu::WebGpuFailed)));
    let second = Backend::after_crash(2, first);
    assert_eq!(second, Some(Backend::Cpu(WhyCpu::WorkerDied)));
    assert_eq!(Backend::after_crash(3, second), None);
}

#[test]
fn webgpu_is_not_blamed_for_a_worker_that_never_opened_it() {
    assert_eq!(Backend::after_crash(1, None), Some(Backend::Cpu(WhyCpu::WorkerDied)));
}
