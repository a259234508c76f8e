package protobuf

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/bufbuild/protocompile/linker"
	"github.com/bufbuild/protocompile/options"
	"github.com/bufbuild/protocompile/reporter"
	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/descriptorpb"
)

// Link resolves the imports among files, in any order. A file fails only with those that it needs.
func Link(files []*File) {
	s := &set{
		byBaseName: map[string][]*File{},
		bundled:    map[string]*File{},
		messages:   map[protoreflect.MessageDescriptor]*Message{},
		byName:     map[protoreflect.FullName]*Message{},
	}
	for _, f := range files {
		s.byBaseName[path.Base(f.Path)] = append(s.byBaseName[path.Base(f.Path)], f)
	}
	for _, name := range wellKnownFiles {
		s.addMessages(nil, standardFile(name).Messages())
	}
	for _, f := range files {
		s.link(f)
	}
}

// set holds files that were linked together. An Any can hold any of their messages.
type set struct {
	byBaseName map[string][]*File
	bundled    map[string]*File
	messages   map[protoreflect.MessageDescriptor]*Message
	byName     map[protoreflect.FullName]*Message
}

func (s *set) link(f *File) {
	if f.linked != nil || f.Err != nil {
		return
	}
	if f.linking {
		f.Err = errors.New("it imports itself through other files")
		return
	}
	f.linking, f.set = true, s
	if f.linked, f.Err = s.compile(f); f.Err == nil {
		f.Messages = s.addMessages(nil, f.linked.Messages())
	}
}

func (s *set) compile(f *File) (compiled linker.File, err error) {
	// The linker trusts a descriptor to be one that protoc wrote, and panics on some others.
	defer func() {
		if cause := recover(); cause != nil {
			compiled, err = nil, fmt.Errorf("its descriptor is malformed: %v", cause)
		}
	}()
	var dependencies linker.Files
	var missing []string
	imports := f.parsed.FileDescriptorProto().GetDependency()
	for i, name := range imports {
		dependency, err := s.dependency(f, name)
		if err != nil {
			return nil, fmt.Errorf("its import %s: %w", name, err)
		}
		if dependency == nil {
			// Most imports that are not at hand serve only options, so an empty file may do.
			missing = append(missing, name)
			if dependency, err = emptyFile(name); err != nil {
				return nil, err
			}
		}
		imports[i], dependencies = dependency.Path(), append(dependencies, dependency)
	}
	handler := reporter.NewHandler(nil)
	linked, err := linker.Link(f.parsed, dependencies, nil, handler)
	if err == nil {
		_, err = options.InterpretOptions(linked, handler)
	}
	switch {
	case err != nil && len(missing) > 0:
		return nil, fmt.Errorf("%w; the import %s is missing", withoutFileName(err), strings.Join(missing, ", "))
	case err != nil:
		return nil, withoutFileName(err)
	}
	linked.RemoveAST()
	return linked, nil
}

// dependency returns nil if no file can be the one that importer names.
func (s *set) dependency(importer *File, name string) (linker.File, error) {
	if standard := standardFile(name); standard != nil {
		return linker.NewFileRecursive(standard)
	}
	found := s.closest(importer, name)
	if found == nil || !strings.HasSuffix("/"+found.Path, "/"+name) {
		if bundled := s.bundledFile(name); bundled != nil {
			found = bundled
		}
	}
	if found == nil {
		return nil, nil
	}
	s.link(found)
	return found.linked, found.Err
}

// closest needs no import path, since people point at a folder above or below the one that protoc was given.
// It prefers the file whose path ends with more of name, and then the one nearer to importer.
func (s *set) closest(importer *File, name string) *File {
	var best *File
	var bestScore []int
	for _, candidate := range s.byBaseName[path.Base(name)] {
		parts, wanted := strings.Split(candidate.Path, "/"), strings.Split(name, "/")
		nearness := sharedPrefix(parts, strings.Split(importer.Path, "/"))
		slices.Reverse(parts)
		slices.Reverse(wanted)
		score := []int{sharedPrefix(parts, wanted), nearness, -len(parts)}
		if candidate != importer && slices.Compare(score, bestScore) > 0 {
			best, bestScore = candidate, score
		}
	}
	return best
}

func sharedPrefix(a, b []string) int {
	count := 0
	for count < min(len(a), len(b)) && a[count] == b[count] {
		count++
	}
	return count
}

func emptyFile(name string) (linker.File, error) {
	empty, err := protodesc.NewFile(&descriptorpb.FileDescriptorProto{Name: &name}, nil)
	if err != nil {
		return nil, err
	}
	return linker.NewFileRecursive(empty)
}

func (s *set) addMessages(list []*Message, descriptors protoreflect.MessageDescriptors) []*Message {
	for i := range descriptors.Len() {
		if descriptor := descriptors.Get(i); !descriptor.IsMapEntry() {
			s.byName[descriptor.FullName()] = s.message(descriptor)
			list = s.addMessages(append(list, s.message(descriptor)), descriptor.Messages())
		}
	}
	return list
}
