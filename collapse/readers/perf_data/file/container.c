#include "collapse/readers/perf_data/file/container.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "lib/io/files.h"

enum {
    PIPE_HEADER_SIZE = 16,
    FILE_HEADER_SIZE = 104,
    SECTION_SIZE = 16,
    LARGEST_SECTION = 1 << 30
};

void container_deinit(struct container *container) {
    for (size_t i = 0; i < container->extents.count; i++)
        if (container->extents.items[i].owns_fd)
            close(container->extents.items[i].fd);
    free(container->extents.items);
}

struct error *container_check_sizes(const struct container *container) {
    for (size_t i = 0; i < container->extents.count; i++) {
        const struct extent *extent = &container->extents.items[i];
        struct stat status;
        if (extent->mapped_end && fstat(extent->fd, &status) == 0 &&
            (uint64_t)status.st_size < extent->mapped_end)
            return error_create("the recording was shortened while it was being read; try again");
    }
    return NULL;
}

size_t extent_read(struct extent *extent, struct input *input, char *to, size_t size) {
    size = (size_t)MIN(size, extent->end - extent->offset);
    size_t done = extent->fd < 0 ? input_read(input, to, size)
                                 : file_read_at(extent->fd, to, size, extent->offset);
    extent->offset += done;
    return done;
}

struct file {
    struct file_part part;
    bool swap;
    uint64_t reach; /* The end of the furthest section that a header has named. */
};

/* The result is in STORAGE, and has failed if the file does not hold all of it. */
static struct cursor read_at(const struct file *file, uint64_t offset, uint64_t size,
                             struct buffer *storage) {
    bool inside =
        offset <= file->part.size && size <= file->part.size - offset && size <= LARGEST_SECTION;
    struct extent extent = {
        .fd = file->part.fd, .offset = file->part.start + offset, .end = UINT64_MAX};
    storage->size = 0;
    if (inside)
        storage->size = extent_read(&extent, NULL, buffer_reserve(storage, size), size);
    return (struct cursor){.rest = buffer_span(storage),
                           .swap = file->swap,
                           .failed = !inside || storage->size < size};
}

/* Takes an offset and a size from the cursor, and reads what they point to. */
static struct cursor read_section(struct file *file, struct cursor *cursor,
                                  struct buffer *storage) {
    uint64_t offset = cursor_u64(cursor), size = cursor_u64(cursor);
    file->reach = MAX(file->reach, offset + size);
    return read_at(file, offset, size, storage);
}

static struct error *read_attrs(struct file *file, struct cursor *header,
                                struct recording *recording) {
    struct buffer storage = {0}, ids = {0};
    uint64_t entry_size = cursor_u64(header), id_bytes = 0;
    struct cursor entries = read_section(file, header, &storage);
    bool valid = !entries.failed && entry_size > SECTION_SIZE && entries.rest.size;
    while (valid && entries.rest.size) {
        struct cursor fields = cursor_part(&entries, entry_size - SECTION_SIZE);
        struct attr *attr = recording_add_attr(recording, &fields);
        struct cursor list = read_section(file, &entries, &ids);
        id_bytes += list.rest.size;
        if ((valid = attr && !entries.failed && !list.failed && id_bytes <= file->part.size))
            recording_add_ids(recording, attr, list);
    }
    buffer_deinit(&storage);
    buffer_deinit(&ids);
    return valid ? NULL
                 : error_create("the recording's list of events is cut off or damaged, so no "
                                "sample can be read; record again");
}

/* Returns whether all that the header announces is there. */
static bool read_features(struct file *file, struct cursor bitmap, uint64_t table,
                          struct recording *recording) {
    struct cursor words = bitmap;
    /* The bitmap is an array of longs, and every recording has a host name. */
    bool narrow = !(cursor_u64(&words) >> FEATURE_HOSTNAME & 1);
    struct buffer entry = {0}, storage = {0};
    bool whole = true;
    uint64_t word = 0;
    for (unsigned feature = 0; feature < FEATURE_BITS; feature++, word >>= 1) {
        if (feature % (narrow ? 32 : 64) == 0)
            word = narrow ? cursor_u32(&bitmap) : cursor_u64(&bitmap);
        if (!(word & 1))
            continue;
        struct cursor section = read_at(file, table, SECTION_SIZE, &entry);
        table += SECTION_SIZE;
        recording->is_directory |= feature == FEATURE_DIR_FORMAT;
        if (feature > FEATURE_EVENT_DESC && feature != FEATURE_CLOCK_DATA) {
            uint64_t offset = cursor_u64(&section), end = offset + cursor_u64(&section);
            file->reach = MAX(file->reach, MAX(end, table));
            continue;
        }
        struct cursor data = read_section(file, &section, &storage);
        whole &= !section.failed && !data.failed;
        if (!section.failed && !data.failed)
            recording_add_feature(recording, feature, data);
    }
    buffer_deinit(&entry);
    buffer_deinit(&storage);
    return whole;
}

/* `perf record --threads` puts the records in data.0, data.1 and so on, beside the file `data`. */
static struct error *add_thread_files(struct container *container, const struct input *input,
                                      bool required) {
    bool named_data = input->path && span_equal(span_basename(span_of(input->path)), SPAN("data"));
    for (unsigned number = 0; named_data; number++) {
        struct stat status;
        char *path = xasprintf("%s.%u", input->path, number);
        int fd = file_open_regular(path, &status);
        struct error *error = fd < 0 && errno != ENOENT
                                  ? error_create("cannot read %s: %s", path, strerror(errno))
                                  : NULL;
        free(path);
        if (fd < 0 && (error || number))
            return error;
        if (fd < 0)
            break;
        *VECTOR_PUSH(container->extents) =
            (struct extent){.fd = fd, .offset = 0, .end = UINT64_MAX, .owns_fd = true};
    }
    return required ? error_create("this is only the header of a recording made with --threads; "
                                   "name its directory")
                    : NULL;
}

static struct error *open_file(struct container *container, struct input *input,
                               struct recording *recording, struct cursor header) {
    if (container->file.fd < 0)
        TRY(input_as_file(input, &container->file));
    struct file file = {.part = container->file, .swap = recording->swap};
    cursor_bytes(&header, PIPE_HEADER_SIZE);
    TRY(read_attrs(&file, &header, recording));
    uint64_t offset = cursor_u64(&header), size = cursor_u64(&header);
    cursor_bytes(&header, SECTION_SIZE);
    if (header.failed || offset > INT64_MAX || size > INT64_MAX)
        return error_create("the recording's header is cut off or damaged; record again");
    container->unfinished = !size;
    *VECTOR_PUSH(container->extents) =
        (struct extent){.fd = file.part.fd,
                        .offset = file.part.start + offset,
                        .end = size ? file.part.start + offset + size : UINT64_MAX};
    if (size) {
        container->lacks_features = !read_features(&file, header, offset + size, recording);
        container->size = MAX(file.reach, offset + size);
    }
    if (!recording->is_directory && size)
        return NULL;
    return add_thread_files(container, input, recording->is_directory);
}

/* Copies the first bytes of a recording, which stay unread, and returns them. */
static struct span peek_header(struct input *input, struct file_part file,
                               char bytes[static FILE_HEADER_SIZE]) {
    struct extent extent = {.fd = file.fd, .offset = file.start, .end = UINT64_MAX};
    if (file.fd >= 0)
        return (struct span){bytes, extent_read(&extent, NULL, bytes, FILE_HEADER_SIZE)};
    struct span start = input_peek(input, FILE_HEADER_SIZE);
    return (struct span){memcpy(bytes, start.data, start.size), start.size};
}

bool container_starts_at(struct file_part file) {
    char bytes[FILE_HEADER_SIZE];
    return file.fd >= 0 && perf_has_magic(peek_header(NULL, file, bytes));
}

struct error *container_init(struct container *container, struct input *input,
                             struct file_part file, struct recording *recording) {
    char bytes[FILE_HEADER_SIZE];
    *container = (struct container){.file = file};
    struct span start = peek_header(input, file, bytes);
    if (!perf_has_magic(start))
        return error_create("not a perf recording");
    recording->swap = (start.data[0] == '2') == (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__);
    struct cursor header = {.rest = start, .swap = recording->swap};
    if (start.size < PIPE_HEADER_SIZE ||
        load_u64(start.data + PERF_MAGIC_SIZE, header.swap) != PIPE_HEADER_SIZE)
        return open_file(container, input, recording, header);
    if (file.fd < 0)
        input_skip(input, PIPE_HEADER_SIZE);
    *VECTOR_PUSH(container->extents) =
        (struct extent){.fd = file.fd, .offset = file.start + PIPE_HEADER_SIZE, .end = UINT64_MAX};
    return NULL;
}
