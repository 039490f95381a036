// The GPU vendors' names for kpl_min and kpl_max.
// provides: kpl_std_min kpl_std_max kpl_std_umin kpl_std_umax kpl_std_llmin kpl_std_llmax kpl_std_ullmin kpl_std_ullmax

#define kpl_std_min kpl_min
#define kpl_std_max kpl_max
KPL_INLINE unsigned kpl_std_umin(unsigned x, unsigned y) { return kpl_min(x, y); }
KPL_INLINE unsigned kpl_std_umax(unsigned x, unsigned y) { return kpl_max(x, y); }
KPL_INLINE long long kpl_std_llmin(long long x, long long y) { return kpl_min(x, y); }
KPL_INLINE long long kpl_std_llmax(long long x, long long y) { return kpl_max(x, y); }
KPL_INLINE unsigned long long kpl_std_ullmin(unsigned long long x, unsigned long long y) { return kpl_min(x, y); }
KPL_INLINE unsigned long long kpl_std_ullmax(unsigned long long x, unsigned long long y) { return kpl_max(x, y); }
