//! Loops are vectorized at link time, and only if the last crate is built for speed. So the last crate has no code, and
//! the worker's own, with every future that it polls, is built for size.

pub use joinscope_worker::start;
