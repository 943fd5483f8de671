// Keeps the mapped class files from filling memory. The kernel maps sixteen pages for each that is touched, and most
// parts of a class file are read once, so a program that loads a few thousand classes would hold ten megabytes and
// more.
#pragma once

#include "classfile/class_file.h"

namespace carafe {

// The range is mapped from a file for good, and is never written.
void add_mapped_class_files(Bytes range);
// Gives back the pages of one such range.
void release_pages(Bytes range);

// Gives the pages of all back, unless that was done a short while ago. What is still in use is paged in again.
void release_mapped_class_files();
// The same at once, for an idle program or after a walk that has read a little of every class.
void release_all_mapped_class_files();

}  // namespace carafe
