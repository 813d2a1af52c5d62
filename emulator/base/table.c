#include "base/table.h"

#include "base/arena.h"
#include "base/buffer.h"
#include "base/text.h"

void table_add_row(struct table *table, const char *const *cells, size_t count)
{
    struct strings row = {0};

    for (size_t i = 0; i < count; i++)
        strings_add(&row, text_printable(cells[i] != NULL ? cells[i] : "-"));
    table->rows = arena_grow(table->rows, table->count, sizeof(*table->rows));
    table->rows[table->count++] = row;
}

const char *table_text(const struct table *table)
{
    struct buffer out = {0};
    long long columns = 0;

    for (size_t r = 0; r < table->count; r++)
        columns = most(columns, (long long)table->rows[r].count);

    long long *widths = arena_array((size_t)columns, sizeof(*widths));
    for (size_t r = 0; r < table->count; r++) {
        for (size_t c = 0; c < table->rows[r].count; c++)
            widths[c] = most(widths[c], (long long)text_characters(table->rows[r].items[c]));
    }
    for (size_t r = 0; r < table->count; r++) {
        struct strings row = table->rows[r];

        for (size_t c = 0; c < row.count; c++) {
            int padding = c + 1 < row.count ? (int)widths[c] + 2 - (int)text_characters(row.items[c]) : 0;

            buffer_printf(&out, "%s%*s", row.items[c], padding, "");
        }
        buffer_add_char(&out, '\n');
    }
    return buffer_text(&out);
}
