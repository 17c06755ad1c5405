package guard

import (
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/pawlspec/pawl/internal/store"
)

// A Snapshot holds files as they were at one moment, by absolute path. A file that
// was not there has no entry. Their content is kept in the cache, in packs.
type Snapshot map[string]Shot

// A Shot is one file of a snapshot.
type Shot struct {
	Digest     string
	Executable bool
	Pack       string
	// stamp changes whenever the file does. It is empty for one too fresh to tell by.
	stamp string
}

const packPrefix = "pack-1-"

// Same reports whether two shots show the same file. The zero shot is no file.
func (s Shot) Same(other Shot) bool {
	return s.Digest == other.Digest && s.Executable == other.Executable
}

// Content returns the file, or nil if there was none. It is not ok if the cache has lost it.
func (s Shot) Content(cache store.Cache) (data []byte, ok bool) {
	if s.Digest == "" {
		return nil, true
	}
	pack, _ := store.Load[map[string][]byte](cache, packPrefix+s.Pack)
	return pack[s.Digest], pack[s.Digest] != nil
}

// Look returns a shot of a file as it is now, without keeping its content.
func Look(file string) Shot { return LookAt([]string{file}, nil)[file] }

// coarsest is the longest that a file system may go on giving writes the same time.
const coarsest = 2 * time.Second

// LookAt returns a snapshot without the files' content. Those that have not changed since the last one are not read.
func LookAt(files []string, last Snapshot) Snapshot {
	return look(files, last, func(string, []byte) {})
}

// Take is LookAt, and keeps the content of the files that have changed.
func Take(cache store.Cache, files []string, last Snapshot) (Snapshot, error) {
	changed := map[string][]byte{}
	snapshot := look(files, last, func(file string, data []byte) { changed[file] = data })
	if len(changed) == 0 {
		return snapshot, nil
	}
	name, pack := strconv.FormatInt(time.Now().UnixNano(), 36), map[string][]byte{}
	for file, data := range changed {
		shot := snapshot[file]
		shot.Pack = name
		snapshot[file], pack[shot.Digest] = shot, data
	}
	return snapshot, store.Save(cache, packPrefix+name, pack)
}

func look(files []string, last Snapshot, keep func(file string, data []byte)) Snapshot {
	snapshot, fresh := make(Snapshot, len(files)), time.Now().Add(-coarsest)
	for _, file := range files {
		info, err := os.Stat(file)
		if err != nil || !info.Mode().IsRegular() {
			continue
		}
		shot, changed := last[file], store.Changed(info)
		stamp := strconv.FormatInt(info.Size(), 36) + " " + strconv.FormatInt(changed.UnixNano(), 36)
		if shot.stamp != stamp {
			data := Read(file)
			if digest := store.Digest(data)[:24]; digest != shot.Digest {
				shot.Digest = digest
				keep(file, data)
			}
			if shot.stamp, shot.Executable = stamp, info.Mode()&0o100 != 0; changed.After(fresh) {
				shot.stamp = ""
			}
		}
		snapshot[file] = shot
	}
	return snapshot
}

// Discard removes the content that a snapshot kept, which no other may share.
func (s Snapshot) Discard(cache store.Cache) {
	for _, shot := range s {
		_ = os.Remove(cache.Path(packPrefix + shot.Pack))
	}
}

// Save stores a snapshot, and returns the name that Load takes. It is read before
// each tool call, and JSON would take longer than looking at the files does.
func (s Snapshot) Save(cache store.Cache) (string, error) {
	var out []byte
	for file, shot := range s {
		for _, field := range []string{file, shot.Digest, strconv.FormatBool(shot.Executable), shot.Pack, shot.stamp} {
			out = append(append(out, field...), 0)
		}
	}
	name := "snapshot-1-" + strconv.FormatInt(time.Now().UnixNano(), 36)
	return name, cache.Put(name, out)
}

// Load returns a stored snapshot, or nil if the cache has lost it.
func Load(cache store.Cache, name string) Snapshot {
	data, ok := cache.Get(name)
	if !ok {
		return nil
	}
	fields := strings.Split(string(data), "\x00")
	s := make(Snapshot, len(fields)/5)
	for ; len(fields) >= 5; fields = fields[5:] {
		s[fields[0]] = Shot{fields[1], fields[2] == "true", fields[3], fields[4]}
	}
	return s
}
