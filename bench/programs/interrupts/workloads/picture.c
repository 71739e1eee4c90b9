/* With stb, converts an image to a JPEG and that to a smaller PNG, or compares two images. */
#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_RESIZE_IMPLEMENTATION
#define STB_IMAGE_WRITE_IMPLEMENTATION
#include <err.h>
#include <stb_image.h>
#include <stb_image_resize.h>
#include <stb_image_write.h>

struct picture {
    int width, height;
    unsigned char *pixels;
};

static struct picture load(const char *path, int channels) {
    struct picture picture = {0};
    picture.pixels = stbi_load(path, &picture.width, &picture.height, NULL, channels);
    if (!picture.pixels)
        errx(1, "%s: %s", path, stbi_failure_reason());
    return picture;
}

static void compare(const char *first, const char *second) {
    struct picture a = load(first, 4), b = load(second, 4);
    if (a.width != b.width || a.height != b.height ||
        memcmp(a.pixels, b.pixels, (size_t)4 * a.width * a.height) != 0)
        errx(1, "%s and %s differ", first, second);
    free(a.pixels);
    free(b.pixels);
}

static void convert(const char *path) {
    struct picture original = load(path, 3);
    if (!stbi_write_jpg("large.jpg", original.width, original.height, 3, original.pixels, 90))
        errx(1, "cannot write the JPEG");
    struct picture large = load("large.jpg", 3);
    int width = large.width / 2, height = large.height / 2;
    if (!stbir_resize_uint8(large.pixels, large.width, large.height, 0, original.pixels, width,
                            height, 0, 3) ||
        !stbi_write_png("small.png", width, height, 3, original.pixels, 0))
        errx(1, "cannot write the PNG");
    struct picture small = load("small.png", 3);
    if (memcmp(small.pixels, original.pixels, (size_t)3 * width * height) != 0)
        errx(1, "the PNG does not read back");
}

int main(int argc, char **argv) {
    if (argc == 2)
        convert(argv[1]);
    else if (argc == 3)
        compare(argv[1], argv[2]);
    else
        errx(2, "give one image to convert, or two to compare");
    return 0;
}
