module github.com/ptc/ptc

go 1.26
