module github.com/pawlspec/pawl/bench

go 1.26.0
