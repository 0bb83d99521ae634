//! Sounds that a game starts, moves and ends by their IDs.
