package rig

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

// A JVM starts with much less work when its classes come from an archive. The first rig on a machine has a broker list
// the classes that it loads, and archives them for every later broker and tool.

const classList = "classes.txt"

func classArchive() string { return filepath.Join(toolsDir(), "kafka", "classes.jsa") }

func classArchiveExists() bool {
	_, err := os.Stat(classArchive())
	return err == nil
}

func classListOption() string {
	if classArchiveExists() {
		return ""
	}
	return "-XX:DumpLoadedClassList=" + classList
}

func archiveClasses(ctx context.Context, started *node) error {
	if classArchiveExists() {
		return nil
	}
	// The JVM accepts the archive only with the class path that made it, which kafka-tool.sh resolves in this way too.
	libs, err := filepath.EvalSymlinks(filepath.Join(toolsDir(), "kafka", "libs"))
	if err != nil {
		return err
	}
	partial := fmt.Sprintf("%s.%d", classArchive(), os.Getpid())
	defer os.Remove(partial)
	dump := exec.CommandContext(ctx, "java", "-Xshare:dump", "-XX:+UseSerialGC", "-cp", libs+"/*",
		"-XX:SharedClassListFile="+filepath.Join(started.dir, classList), "-XX:SharedArchiveFile="+partial)
	if output, err := dump.CombinedOutput(); err != nil {
		return fmt.Errorf("archiving Kafka's classes: %w\n%s", err, output)
	}
	return os.Rename(partial, classArchive())
}
