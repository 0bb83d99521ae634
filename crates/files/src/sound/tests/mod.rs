mod compressed;
mod containers;
mod support;
mod writing;
