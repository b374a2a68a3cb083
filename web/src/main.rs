//! The playground page. It asks a worker for traces, and knows the engine only through them.

mod compare;
mod controls;
mod editor;
mod measure;
mod plan;
mod player;
mod playground;
mod prose;
mod pseudocode;
mod result;
mod scan;
mod session;
mod stage;
mod status;
mod timeline;
mod worker;

fn main() {
    console_error_panic_hook::set_once();
    leptos::mount::mount_to_body(playground::Playground);
}
