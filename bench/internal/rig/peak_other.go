//go:build !unix

package rig

import "os"

func peak(*os.ProcessState) int64 { return 0 }
