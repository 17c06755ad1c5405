module example.com/add

go 1.26.0
