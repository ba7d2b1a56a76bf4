#include "tests/support/cases.h"

typedef struct {
    const char *einsum;
    gint64 sizes[8];
} Case;

/* Sizes straddle the tiles and the cache blocks. */
static const Case cases[] = {
    {"ab,bc->ac", {37, 53, 101}},
    {"ba,cb->ca", {49, 17, 33}},
    {"ab,bc->ac", {19, 801, 50}},
    {"ab,bc->ac", {1601, 9, 49}},
    {"ab,bc->ac", {17, 11, 1013}},
    {"ab,cb->ac", {16, 6007, 16}},
    {"ab,bc->ac", {1, 1, 1}},
    {"ab,bc->ac", {130, 67, 71}},
    {"dab,dbc->dac", {29, 31, 37, 5}},
    {"adb,bdc->acd", {23, 41, 19, 3}},
    {"abc,cde->daeb", {7, 9, 31, 5, 11}},
    {"abcd,dbe->eca", {13, 7, 9, 5, 21}},
    {"aab,bcc->ca", {21, 45, 27}},
    {"abb,cb->ca", {33, 29, 35}},
    {"abd,bc->ac", {27, 13, 29, 3}},
    {"a,b->ba", {301, 67}},
    {"a,b,c->cab", {11, 13, 53}},
    {"ad,bd,cd->abc", {13, 17, 51, 19}},
    {"abc,bd,cd->ad", {31, 14, 13, 25}},
    {"ab,ab,bc,b,c,->ac", {35, 23, 49}},
    {"ab,b->a", {301, 523}},
    {"ba,b->a", {523, 301}},
    {"a,a->", {100003}},
    {"ab,ab->ab", {301, 259}},
    {"abc->cab", {17, 19, 23}},
    {"abc->b", {17, 300, 23}},
    {"aa->", {61}},
    {"aba->ab", {19, 7}},
    {"abc,acd->abd", {101, 4, 4, 4}},
    {"abc,adc->adb", {67, 3, 2, 5}},
    {"adb,cd->cba", {27, 21, 5, 9}},
    {"acd,db->cba", {35, 7, 3, 19}},
    {"abcdefg,hbf->ahcdeg", {9, 2, 2, 2, 2, 2, 2, 2}},
    {"ab,bc->ac", {61, 97, 601}},
    {"->", {0}},
    {",,->", {0}},
    {"ab,bc->ac", {5, 0, 7}},
    {"ab,bc->ac", {0, 3, 7}},
};

void cases_awkward(CaseFunc check)
{
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++)
        check(cases[i].einsum, cases[i].sizes);
}

void cases_random(int rounds, CaseFunc check)
{
    static const gint64 choices[] = {1, 2, 3, 5, 8, 13, 17, 25, 49};
    g_autoptr(GRand) rand = g_rand_new_with_seed(1);

    for (int round = 0; round < rounds; round++) {
        g_autoptr(GString) einsum = g_string_new(NULL);
        g_autoptr(GString) output = g_string_new(NULL);
        const int n_indices = g_rand_int_range(rand, 1, 7);
        gint64 sizes[8];
        gint64 work = 1;

        for (int index = 0; index < n_indices; index++) {
            sizes[index] = choices[g_rand_int_range(rand, 0, G_N_ELEMENTS(choices))];
            if (work * sizes[index] > 150000)
                sizes[index] = 1;
            work *= sizes[index];
        }
        for (int operands = g_rand_int_range(rand, 1, 5); operands > 0; operands--) {
            for (int rank = g_rand_int_range(rand, 0, 4); rank > 0; rank--)
                g_string_append_c(einsum, (char)('a' + g_rand_int_range(rand, 0, n_indices)));
            g_string_append(einsum, operands > 1 ? "," : "->");
        }
        for (int label = 'a'; label < 'a' + n_indices; label++) {
            if (strchr(einsum->str, label) && g_rand_int_range(rand, 0, 3) > 0)
                g_string_insert_c(output, g_rand_int_range(rand, 0, (int)output->len + 1),
                                  (char)label);
        }
        g_string_append(einsum, output->str);
        check(einsum->str, sizes);
    }
}

void cases_many_operands(CaseFunc check)
{
    g_autoptr(GString) einsum = g_string_new(NULL);

    for (int i = 0; i < 35; i++)
        g_string_append(einsum, i == 0 ? "ab,bc" : ",ab,bc");
    g_string_append(einsum, "->ac");
    check(einsum->str, (gint64[]){19, 5, 26});
}
