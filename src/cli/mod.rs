//! Arguments, files, progress and exit codes.
