//! goeswith
