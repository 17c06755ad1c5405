module github.com/pawlspec/pawl/bench

go 1.26.0

require github.com/creack/pty v1.1.24
