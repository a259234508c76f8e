package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"io/fs"
	"strings"
	"time"
)

// fixedTime is the age of every file, so that the same source gives the same archive.
var fixedTime = time.Date(2000, time.January, 1, 0, 0, 0, 0, time.UTC)

type entry struct {
	name    string
	mode    fs.FileMode
	content []byte
}

// pack makes the kind of archive that name calls for.
func pack(name string, entries ...entry) ([]byte, error) {
	write := writeTarGz
	if strings.HasSuffix(name, ".zip") {
		write = writeZip
	}
	var archive bytes.Buffer
	err := write(&archive, entries)
	return archive.Bytes(), err
}

func writeTarGz(w io.Writer, entries []entry) error {
	compressed := gzip.NewWriter(w)
	archive := tar.NewWriter(compressed)
	for _, e := range entries {
		if err := archive.WriteHeader(&tar.Header{Name: e.name, Mode: int64(e.mode), Size: int64(len(e.content)), ModTime: fixedTime}); err != nil {
			return err
		}
		if _, err := archive.Write(e.content); err != nil {
			return err
		}
	}
	return errors.Join(archive.Close(), compressed.Close())
}

func writeZip(w io.Writer, entries []entry) error {
	archive := zip.NewWriter(w)
	for _, e := range entries {
		header := &zip.FileHeader{Name: e.name, Method: zip.Deflate, Modified: fixedTime}
		header.SetMode(e.mode)
		file, err := archive.CreateHeader(header)
		if err != nil {
			return err
		}
		if _, err := file.Write(e.content); err != nil {
			return err
		}
	}
	return archive.Close()
}
