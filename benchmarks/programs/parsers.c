// Two threads parse standard input with the library that a macro names.
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

static unsigned char input[1 << 16];
static size_t size;

#if defined(EXPAT)
#include <expat.h>

static void parse(void) {
    XML_Parser parser = XML_ParserCreateNS(NULL, '!');
    XML_SetHashSalt(parser, 1);
    XML_Parse(parser, (const char *)input, (int)size, 1);
    XML_ParserFree(parser);
}
#elif defined(YAML)
#include <yaml.h>

static void parse(void) {
    yaml_parser_t parser;
    yaml_document_t document;
    yaml_parser_initialize(&parser);
    yaml_parser_set_input_string(&parser, input, size);
    if (yaml_parser_load(&parser, &document))
        yaml_document_delete(&document);
    yaml_parser_delete(&parser);
}
#elif defined(CMARK)
#include <cmark.h>

static void parse(void) {
    free(cmark_markdown_to_html((const char *)input, size, CMARK_OPT_SMART));
}
#elif defined(PNG)
#include <png.h>

static void complain(png_structp png, const char *text) { (void)png, (void)text; }

static void give_up(png_structp png, const char *text) {
    complain(png, text);
    png_longjmp(png, 1);
}

static void parse(void) {
    FILE *file = fmemopen(input, size + 1, "r");
    png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, NULL, give_up, complain);
    png_infop info = png_create_info_struct(png);
    if (!setjmp(png_jmpbuf(png))) {
        png_set_crc_action(png, PNG_CRC_QUIET_USE, PNG_CRC_QUIET_USE);
        png_set_user_limits(png, 256, 256);
        png_init_io(png, file);
        png_read_png(png, info, PNG_TRANSFORM_EXPAND, NULL);
    }
    png_destroy_read_struct(&png, &info, NULL);
    fclose(file);
}
#else
static void parse(void) {}
#endif

static void *work(void *unused) {
    parse();
    return unused;
}

int main(void) {
    size = fread(input, 1, sizeof input - 1, stdin);
    pthread_t thread;
    pthread_create(&thread, NULL, work, NULL);
    parse();
    return pthread_join(thread, NULL);
}
