pub mod across_voices;
pub mod by_node;
