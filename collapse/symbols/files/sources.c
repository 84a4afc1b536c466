#include "collapse/symbols/files/sources.h"

#include "collapse/symbols/files/debuginfod.h"
#include "collapse/symbols/files/store.h"

struct error *symbol_sources_open(struct symbol_options *options, const struct messages *messages) {
    if (options->asks_servers)
        TRY(debuginfod_create(&options->debuginfod, messages));
    if (options->symfs)
        TRY(symbol_store_open(&options->saved, options->symfs));
    return options->save_folder ? symbol_store_create(&options->saving, options->save_folder)
                                : NULL;
}

struct error *symbol_sources_finish(const struct symbol_options *options,
                                    struct messages *messages) {
    debuginfod_report(options->debuginfod, messages);
    return options->saving ? symbol_store_finish(options->saving) : NULL;
}

void symbol_sources_close(struct symbol_options *options) {
    debuginfod_destroy(options->debuginfod);
    symbol_store_destroy(options->saved);
    symbol_store_destroy(options->saving);
}
