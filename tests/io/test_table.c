#include "reading.h"

#include <stdio.h>
#include <string.h>

/* Every file holds the same three rows, under "x" and "y" if it is `named`. */
static void require_rows(content file, const io_options *options, bool named)
{
    const io_array table = read_content("t.csv", file, options);
    cr_expect(named ? table.names && strcmp(table.names[0], "x") == 0 &&
                          strcmp(table.names[1], "y") == 0
                    : !table.names,
              "wrong names: %s", file.bytes);
    require_array(file.bytes, table, OCLA_SHAPE(3, 2), VALUES(1.5, -2, 1234.25, 4, 5, 6));
}

Test(table, with_a_header_as_people_save_it)
{
    static const char *const files[] = {
        "x,y\n1.5,-2\n1234.25,4\n5,6\n",
        "\357\273\277x,y\r\n1.5,-2\r\n1234.25,4\r\n5,6",
        "x,y\r1.5,-2\r1234.25,4\r5,6\r",
        " x , y\n1.5, -2\n1234.25 ,4\n\t5,\t6 \n",
        "\"x\",\"y\"\n\"1.5\",\"-2\"\n\"1,234.25\",\"4\"\n\"5\",\"6\"\n",
        "x,y\n\"1,5\",-2\n\"1234,25\",4\n5,6\n",
        "x;y\n1.5;-2\n1234.25;4\n5;6\n",
        "sep=;\nx;y\n1,5;-2\n1.234,25;4\n5;6\n",
        "x;y\n1,5;\342\210\2222\n1\302\240234,25;4\302\240\n5;+6\n",
        "x\ty\n1,5\t-2\n1234,25\t4\n5\t6\n",
        "x\t\ty\n1.5\t\t-2\n1234.25\t4\n5\t\t6\n",
        "      x   y\n------- ---\n    1.5  -2\n1234.25 \t4\n      5   6  \n",
        "x y\n1,5 -2\n1234,25 4\n5 6\n",
        "Trial 7\nRun on 2024-01-02, by \"us\"\n\nx,y\n\n1.5,-2\n,\n1234.25,4\n   \n5,6\n\n,\n",
        ",,,\n,Title,,\n,,,\n,x,y,\n,1.5,-2,\n,1234.25,4,\n,5,6,\n",
        "x,y\n[m],(kg)\n1.5,-2\n1234.25,4\n5,6\n",
        "x,y\n-,kg\n1.5,-2\n1234.25,4\n5,6\n",
        "x,,y\n1.5,,-2\n1234.25,,4\n5,,6\n",
        "# made by numpy\n# x y\n1.5e+00 -2.0E0\n# a note\n1.23425D3 4.\n5 6\n",
        "Count: 3\nData:  x  y\n 1.5 -2\n 1234.25 4\n 5 6\n",
        ",x,y\n0,1.5,-2\n1,1234.25,4\n2,5,6\n",
        "\"\",\"x\",\"y\"\n\"a, b\",1.5,-2\n\"two\nlines\",1234.25,4\n\"\"\"c\"\"\",5,6\n",
        "\"x\" \"y\"\n\"1\" 1.5 -2\n\"2\" 1234.25 4\n\"3\" 5 6\n"};
    for (size_t i = 0; i < sizeof files / sizeof *files; i++)
        require_rows(text_content(files[i]), NULL, true);
}

Test(table, without_a_header)
{
    static const char *const files[] = {"1.5,-2\n1234.25,4\n5,6\n", "1.5,-2,\n1234.25,4,\n5,6,\n",
                                        "Some title\n1,5;-2\n1234,25;4\n5;6\n",
                                        "Three rows of numbers\n\n1.5 -2\n1234.25 4\n5 6\n",
                                        "# a note\n1.5\t-2\n1234.25\t4\n5\t6\n"};
    for (size_t i = 0; i < sizeof files / sizeof *files; i++)
        require_rows(text_content(files[i]), NULL, false);
}

Test(table, utf16)
{
    const char text[] = "x\ty\r\n1.5\t-2\r\n1234.25\t4\r\n5\t6\r\n";
    for (size_t big = 0; big < 2; big++) {
        char bytes[2 * sizeof text] = {0};
        bytes[big] = '\377';
        bytes[1 - big] = '\376';
        for (size_t i = 0; text[i]; i++)
            bytes[2 + 2 * i + big] = text[i];
        require_rows((content){bytes, sizeof bytes}, NULL, true);
        require_refusal("t", (content){bytes, sizeof bytes - 1}, NULL, "t:5: this is not UTF-16");
    }
}

Test(table, options_settle_what_is_ambiguous)
{
    const char *const ignored[] = {"id", "4", NULL};
    require_rows(BYTES("ID,x,y,note\nJan 5,1.5,-2,\nb,1234.25,4,late\nc,5,6\n"),
                 &(io_options){.ignored = ignored}, true);
    require_rows(BYTES("7,8\nx,y\n1.5,-2\n1234.25,4\n5,6\n"), &(io_options){.header_line = 2},
                 true);
    const io_options comma = {.decimal = ','}, point = {.decimal = '.'};
    require_array("comma", read_content("t", BYTES("1,500;1.500\n"), &comma), OCLA_SHAPE(2),
                  VALUES(1.5, 1500));
    require_array("point", read_content("t", BYTES("1,500;1.500\n"), &point), OCLA_SHAPE(2),
                  VALUES(1500, 1.5));
    require_array("column", read_content("t", BYTES("y\n1,5\n3\n"), &comma), OCLA_SHAPE(2),
                  VALUES(1.5, 3));
    require_array("years",
                  read_content("t", BYTES("2019,2020\n1,2\n"), &(io_options){.header_line = 1}),
                  OCLA_SHAPE(2), VALUES(1, 2));
}

Test(table, shapes_and_dtypes)
{
    require_array("integers", read_content("t", BYTES("1,2\n3,4\n"), NULL), OCLA_SHAPE(2, 2),
                  VALUES(1, 2, 3, 4));
    require_array("spaces", read_content("t", BYTES("1 234\n5 678\n"), NULL), OCLA_SHAPE(2, 2),
                  VALUES(1, 234, 5, 678));
    require_array("pandas", read_content("t", BYTES(",0,1\n0,5,6\n1,7,8\n"), NULL),
                  OCLA_SHAPE(2, 2), VALUES(5, 6, 7, 8));
    require_array("column", read_content("t", BYTES("net mass\n1.125\n2\n"), NULL), OCLA_SHAPE(2),
                  VALUES(1.125, 2));
    require_array("complex", read_content("t", BYTES("3, (1+2j),-2i\n"), NULL), OCLA_SHAPE(3),
                  VALUES(3, 1 + 2 * I, -2 * I));
    require_array("exact",
                  read_content("t", BYTES("9007199254740993\n"), &(io_options){.dtype = OCLA_I64}),
                  OCLA_SHAPE(1), VALUES(9007199254740993));
}

Test(table, empty_rows_that_hide_no_value_of_one_column)
{
    static const char *const files[] = {"\n\n1\n2\n3\n\n \n", "y\n\n1\n2\n3\n\n",
                                        "y\r\r\n1\r\r\n2\r\r\n3\r\r\n", ",y\n,1\n,2\n,3\n,\n",
                                        "# [0]\n1\n\n# [1]\n\n2\n3\n\n---\n"};
    for (size_t i = 0; i < sizeof files / sizeof *files; i++)
        require_array(files[i], read_content("t", text_content(files[i]), NULL), OCLA_SHAPE(3),
                      VALUES(1, 2, 3));
    require_array("header",
                  read_content("t", BYTES("7\n\n1\n2\n"), &(io_options){.header_line = 1}),
                  OCLA_SHAPE(2), VALUES(1, 2));
}

Test(table, faults_name_their_line)
{
    static const char *const cases[][2] = {
        {"", "t.csv: the file is empty"},
        {"x,y\n", "t.csv:1: no number"},
        {"x,y\n1,2\n3,\n5,6\n", "t.csv:3: column 2 (y) has no value"},
        {"x,y\n,2\n3,4\n5,6\n", ":2: column 1 (x) has no value"},
        {"x,y\nNA,NA\n3,4\n5,6\n", ":2: column 1 (x) has no value"},
        {"x,y\n1,2\n#N/A,4\n5,6\n", ":3: column 1 (x) has no value"},
        {"x,y,z\n1,2,\n3,4,\n", ":2: column 3 (z) has no value"},
        {"1,2,\n3,4,\n5,6,7\n", ":1: column 3 has no value"},
        {"1\t\t3\n4\t\t6\n", ":1: column 2 has no value"},
        {"1 2 3\n4 5\n6 7 8\n", ":2: this row has 2 cells, but the table has 3 columns"},
        {"1 2\n3 4 5\n6 7 8\n", ":1: this row has 2 cells"},
        {"x,y\r\n1,2\r\n3,4\r\n5,6,7\r\n", ":4: this row has 3 cells"},
        {"x,y\n1,2,3\n4,5,6\n", ":1: this line names 2 columns, but line 2 has 3"},
        {"1,2x\n3,4\n5,6\n", ":1: column 2 holds \"2x\""},
        {"1.5x\n2\n3\n", ":1: column 1 holds \"1.5x\""},
        {"y\n#DIV/0!\n2\n", ":2: column 1 (y) holds"},
        {"y\nabout 1.5\n2\n", ":2: column 1 (y) holds"},
        {"\342\202\2545\n2\n", ":1: column 1 holds"},
        {"\357\274\221\n2\n", ":1: column 1 holds"},
        {"y\n\"\"\n2\n", ":2: column 1 (y) has no value"},
        {"y\n1\n\n\n3\n", ":3: this row of the only column has no value"},
        {"1\r\n2\r\n \r\nInf", ":3: this row of the only column"},
        {"1\r\r3\r", ":2: this row of the only column"},
        {"1\r\r\n\r\r\n3\r\r\n", ":3: this row of the only column"},
        {",y,\n,1,\n,,\n,3,\n", ":3: this row of the only column"},
        {",x\na,1\nb,2\nTotal,3\n\n", ":4: this row seems to total the others"},
        {"x,y\n1,2,3,4\n5,6\n7,8\n", ":2: this row has 4 cells"},
        {"x,2019\n1,2\n3,4\n", "--header 1 if this line names the columns"},
        {"id,x\na,1\nb,2\n", "--ignore 1"},
        {"x,y\n1,2\n3,4\nTotal,6\n", ":4: column 1 (x) holds \"Total\""},
        {"x,y\n1,2\n3,(4)\n", ":3: column 2 (y) holds \"(4)\""},
        {"x,y\n1,2\n3,4%\n", ":3: column 2 (y) holds \"4%\""},
        {"x,y\n1,2\n3,1e999\n", ":3: column 2 (y) holds \"1e999\""},
        {"x,y\n1,2\n\"3,4\n5,6\n", ":3: a quotation mark"},
        {"x;y\n1;2\n1,234;5\n",
         ":3: in \"1,234\" the mark may be a decimal one or separate thousands"},
        {"x;y\n1.234;5\n", ":2: in \"1.234\""},
        {"x;y\n1,5;2\n1.234;5\n",
         ":3: column 1 (x) holds \"1.234\", but other cells have a decimal comma"},
        {"y\n1,5\n2,25\n", ":2: \"1,5\" may be one number or two"},
        {"1,5\n2,05\n", ":2: \"2,05\" may be one number or two"},
        {"1,5\n2\n3,5\n", "pass --decimal comma"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        require_refusal("t.csv", text_content(cases[i][0]), NULL, cases[i][1]);
    require_refusal("t.csv", BYTES("1,2\n3\0,4\n"), NULL, ":2: a zero byte");
}

Test(table, columns_by_name_or_number)
{
    io_array table = read_content("t", BYTES(",a,A,Mass,1,b,b\nr,1,2,3,4,5,6\n"),
                                  &(io_options){.header_line = 1});
    static const struct {
        const char *wanted;
        int64_t column;
    } found[] = {{"a", 0}, {"A", 1}, {"mass", 2}, {"1", 3}, {"7", 5}};
    int64_t column = 0;
    for (size_t i = 0; i < sizeof found / sizeof *found; i++)
        cr_expect(io_find_column(&table, found[i].wanted, &column) == OCLA_OK &&
                      column == found[i].column,
                  "%s", found[i].wanted);
    cr_expect(io_find_column(&table, "b", &column) != OCLA_OK &&
              strstr(io_last_error(), "6 and 7 are both"));
    cr_expect(io_find_column(&table, "8", &column) != OCLA_OK &&
              strstr(io_last_error(), "2 a, 3 A, 4 Mass"));
    io_free(&table);
}

/* Long enough to be cut into pieces; only the last row shows that the commas are decimal marks. */
Test(table, long_files_keep_their_order_and_line_numbers)
{
    enum { ROWS = 100000 };
    char *text = test_allocate(ROWS, 32), *end = text;
    wide *values = test_allocate(2 * ROWS, sizeof *values);
    for (int64_t i = 0; i < ROWS; i++) {
        values[2 * i] = i;
        values[2 * i + 1] = i + 1 < ROWS ? 1.125 : 1.25;
        end +=
            sprintf(end, "%s%d;%s\n", i % 10 ? "" : ";\n", (int)i, i + 1 < ROWS ? "1,125" : "1,25");
    }
    require_array("long", read_content("t", text_content(text), NULL), OCLA_SHAPE(ROWS, 2), values);
    sprintf(end, "7;\n");
    require_refusal("t", text_content(text), NULL, "t:110001: column 2 has no value");
}

Test(table, nist_files_with_their_long_titles)
{
    static const struct {
        const char *name;
        int64_t rows, columns;
    } cases[] = {{"nist/Norris.dat", 36, 2},  {"nist/NoInt2.dat", 3, 2},
                 {"nist/Longley.dat", 16, 7}, {"nist/Filip.dat", 82, 2},
                 {"nist/Pontius.dat", 40, 2}, {"nist/Wampler1.dat", 21, 2}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        io_array table;
        cr_assert_eq(io_read(test_data_path(cases[i].name), NULL, &table), OCLA_OK, "%s",
                     io_last_error());
        cr_expect(table.shape.extents[0] == cases[i].rows &&
                      table.shape.extents[1] == cases[i].columns && table.names &&
                      strcmp(table.names[0], "y") == 0,
                  "%s", cases[i].name);
        io_free(&table);
    }
}
