package output

import (
	"os"
	"path/filepath"
	"strings"
)

const temporaryPrefix = ".dsx-"

// IsTemporary reports whether path names the file that holds an output until it is committed.
func IsTemporary(path string) bool { return strings.HasPrefix(filepath.Base(path), temporaryPrefix) }

// SameFile reports whether two paths lead to one file, or will once it is created.
// Until then letter case is ignored, as the file systems of Windows and macOS ignore it.
func SameFile(a, b string) bool {
	if exists(a) || exists(b) {
		return sameExisting(a, b)
	}
	folderA, nameA := filepath.Split(resolveLinks(a))
	folderB, nameB := filepath.Split(resolveLinks(b))
	return strings.EqualFold(nameA, nameB) && sameExisting(folderA+".", folderB+".")
}

// Inside reports whether the file at path is in folder, at any depth.
func Inside(path, folder string) bool {
	parent, _ := filepath.Split(resolveLinks(path))
	// Appending ".." climbs the real folders, whichever links the path went through.
	for parent += "."; exists(parent); parent += "/.." {
		if sameExisting(parent, folder) {
			return true
		}
		if isRoot := sameExisting(parent, parent+"/.."); isRoot {
			break
		}
	}
	return false
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func sameExisting(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

// resolveLinks follows symbolic links to the name of a file, which unlike for
// filepath.EvalSymlinks need not exist yet.
func resolveLinks(path string) string {
	const mostLinks = 255
	for range mostLinks {
		target, err := os.Readlink(path)
		if err != nil {
			break
		}
		if folder, _ := filepath.Split(path); !filepath.IsAbs(target) {
			target = folder + target // Join would cancel a ".." against a folder that is a link
		}
		path = target
	}
	return path
}
