module github.com/pawlspec/pawl

go 1.26.0
