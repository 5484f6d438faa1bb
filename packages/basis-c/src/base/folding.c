#include "base/folding.h"

#include "base/sizes.h"

/* Every `step`-th character of a range is a capital, whose small letter lies `shift` further. */
static const struct {
    int32_t first, last, step, shift;
} CAPITALS[] = {
    {'A', 'Z', 1, 32},       {0xC0, 0xD6, 1, 32},     {0xD8, 0xDE, 1, 32},   {0x100, 0x12E, 2, 1},
    {0x130, 0x130, 1, -199}, {0x131, 0x131, 1, -200}, {0x132, 0x136, 2, 1},  {0x139, 0x147, 2, 1},
    {0x14A, 0x176, 2, 1},    {0x178, 0x178, 1, -121}, {0x179, 0x17D, 2, 1},  {0x1A0, 0x1A4, 2, 1},
    {0x1AF, 0x1AF, 1, 1},    {0x1B7, 0x1B7, 1, 219},  {0x1CD, 0x1DB, 2, 1},  {0x1DE, 0x1EE, 2, 1},
    {0x1F4, 0x1F4, 1, 1},    {0x1F8, 0x21E, 2, 1},    {0x222, 0x232, 2, 1},  {0x386, 0x386, 1, 38},
    {0x388, 0x38A, 1, 37},   {0x38C, 0x38C, 1, 64},   {0x38E, 0x38F, 1, 63}, {0x391, 0x3AB, 1, 32},
    {0x3C2, 0x3C2, 1, 1},    {0x400, 0x40F, 1, 80},   {0x410, 0x42F, 1, 32}, {0x460, 0x480, 2, 1},
    {0x48A, 0x4BE, 2, 1},    {0x4C1, 0x4CD, 2, 1},    {0x4D0, 0x52E, 2, 1},  {0x1E00, 0x1E94, 2, 1},
    {0x1EA0, 0x1EFE, 2, 1}};

static int32_t small_letter(int32_t point) {
    for (size_t i = 0; i < COUNT_OF(CAPITALS) && point >= CAPITALS[i].first; i++)
        if (point <= CAPITALS[i].last && (point - CAPITALS[i].first) % CAPITALS[i].step == 0)
            return point + CAPITALS[i].shift;
    return point;
}

/* From Unicode's canonical decompositions: pairs of a small letter, and what it is with the mark.
 * The dot of the Turkish İ is dropped with its case. */
static const struct {
    int32_t mark;
    const char *pairs;
} ACCENTS[] = {
    {0x300, "aàeèiìoòuùüǜnǹеѐиѝēḕōṑwẁâầăằêềôồơờưừyỳ"},
    {0x301, "aáeéiíoóuúyýcćlĺnńrŕsśzźüǘgǵåǻæǽøǿϊΐαάεέηήιίϋΰοόυύωώгѓкќçḉēḗïḯkḱmḿõṍōṓpṕ"
            "ũṹwẃâấăắêếôốơớưứ"},
    {0x302, "aâeêiîoôuûcĉgĝhĥjĵsŝwŵyŷzẑạậẹệọộ"},
    {0x303, "aãnñoõiĩuũvṽâẫăẵeẽêễôỗơỡưữyỹ"},
    {0x304, "aāeēiīoōuūüǖäǟȧǡæǣǫǭöȫõȭȯȱyȳиӣуӯgḡḷḹṛṝ"},
    {0x306, "aăeĕgğiĭoŏuŭийуўжӂаӑеӗȩḝạặ"},
    {0x307, "cċeėgġzżaȧoȯbḃdḋfḟhḣmṁnṅpṗrṙsṡśṥšṧṣṩtṫwẇxẋyẏii"},
    {0x308, "aäeëiïoöuüyÿιϊυϋеёіїаӓәӛжӝзӟиӥоӧөӫэӭуӱчӵыӹhḧõṏūṻwẅxẍtẗ"},
    {0x309, "aảâẩăẳeẻêểiỉoỏôổơởuủưửyỷ"},
    {0x30A, "aåuůwẘyẙ"},
    {0x30B, "oőuűуӳ"},
    {0x30C, "cčdďeělľnňrřsštťzžaǎiǐoǒuǔüǚgǧkǩʒǯjǰhȟ"},
    {0x30F, "aȁeȅiȉoȍrȑuȕѵѷ"},
    {0x311, "aȃeȇiȋoȏrȓuȗ"},
    {0x31B, "oơuư"},
    {0x323, "bḅdḍhḥkḳlḷmṃnṇrṛsṣtṭvṿwẉzẓaạeẹiịoọơợuụưựyỵ"},
    {0x324, "uṳ"},
    {0x325, "aḁ"},
    {0x326, "sștț"},
    {0x327, "cçgģkķlļnņrŗsştţeȩdḑhḩ"},
    {0x328, "aąeęiįuųoǫ"},
    {0x32D, "dḓeḙlḽnṋtṱuṷ"},
    {0x32E, "hḫ"},
    {0x330, "eḛiḭuṵ"},
    {0x331, "bḇdḏkḵlḻnṉrṟtṯzẕhẖ"},
};

enum { FULL_WIDTH_SHIFT = 0xFEE0, SHARP_S = 0xDF, VOICED = 0x3099, SEMI_VOICED = 0x309A };

/* The kana that take a mark, as hiragana. Katakana lie this much further. */
static const char VOICED_KANA[] = "かきくけこさしすせそたちつてとはひふへほゝ",
                  SEMI_VOICED_KANA[] = "はひふへほ";
enum { KATAKANA_SHIFT = 0x60 };

static int32_t join_kana(int32_t kana, int32_t mark) {
    int32_t hiragana = kana > 0x30A0 ? kana - KATAKANA_SHIFT : kana;
    if (hiragana == 0x3046 && mark == VOICED) /* う, whose ゔ was added later */
        return kana + 0x4E;
    for (slice rest = slice_of(mark == VOICED ? VOICED_KANA : SEMI_VOICED_KANA); rest.length;)
        if (slice_take_character(&rest) == hiragana)
            return kana + (mark == VOICED ? 1 : 2);
    return NO_CHARACTER;
}

/* A syllable's code follows from its leading consonant, its vowel and any trailing consonant. */
static int32_t join_hangul(int32_t first, int32_t second) {
    enum { LEAD = 0x1100, VOWEL = 0x1161, TRAIL = 0x11A7, SYLLABLE = 0xAC00 };
    enum { LEADS = 19, VOWELS = 21, TRAILS = 28 };
    if (first >= LEAD && first < LEAD + LEADS && second >= VOWEL && second < VOWEL + VOWELS)
        return SYLLABLE + ((first - LEAD) * VOWELS + second - VOWEL) * TRAILS;
    bool open = first >= SYLLABLE && first < SYLLABLE + LEADS * VOWELS * TRAILS &&
                (first - SYLLABLE) % TRAILS == 0;
    return open && second > TRAIL && second < TRAIL + TRAILS ? first + second - TRAIL
                                                             : NO_CHARACTER;
}

/* The one character that two make, if there is one. */
static int32_t join(int32_t letter, int32_t mark) {
    if (mark < ACCENTS[0].mark)
        return NO_CHARACTER;
    for (size_t i = 0; i < COUNT_OF(ACCENTS); i++)
        for (slice rest = slice_of(ACCENTS[i].mark == mark ? ACCENTS[i].pairs : ""); rest.length;) {
            int32_t plain = slice_take_character(&rest), marked = slice_take_character(&rest);
            if (plain == letter)
                return marked;
        }
    return mark == VOICED || mark == SEMI_VOICED ? join_kana(letter, mark)
                                                 : join_hangul(letter, mark);
}

/* Takes any marks that join the letter, which has just been taken. */
static int32_t with_marks(int32_t letter, slice *text) {
    while (text->length) {
        slice rest = *text;
        int32_t joined = join(letter, slice_take_character(&rest));
        if (joined == NO_CHARACTER)
            break;
        letter = joined;
        *text = rest;
    }
    return letter;
}

/* For a code point from 1 to 0xFFFF. Returns the bytes written. */
static size_t write_character(int32_t point, char *out) {
    size_t size = point < 0x80 ? 1 : point < 0x800 ? 2 : 3;
    for (size_t i = size - 1; i > 0; i--, point >>= 6)
        out[i] = (char)(0x80 | (point & 0x3F));
    out[0] = (char)(size == 1 ? point : (0xFF00 >> size & 0xFF) | point);
    return size;
}

size_t slice_fold(slice text, char *folded) {
    size_t length = 0;
    while (text.length) {
        const char *start = text.at;
        int32_t point = slice_take_character(&text);
        bool wide = point > FULL_WIDTH_SHIFT + ' ' && point <= FULL_WIDTH_SHIFT + '~';
        int32_t letter = with_marks(small_letter(wide ? point - FULL_WIDTH_SHIFT : point), &text);
        size_t size = (size_t)(text.at - start);
        if (point == SHARP_S) /* ß, whose capitals are SS */
            memcpy(folded + length, "ss", size);
        else if (letter <= 0 || letter > 0xFFFF)
            memcpy(folded + length, start, size);
        else
            size = write_character(letter, folded + length);
        length += size;
    }
    return length;
}
