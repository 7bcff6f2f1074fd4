$Shape::~Shape() = comdat any
$Shape::~Shape() = comdat any

@vtable for Shape = dso_local constant [2 x ptr] [ptr @Shape::~Shape(), ptr @Shape::~Shape()], align 8
@Shape::Shape(int) = dso_local unnamed_addr alias void (ptr, i32), ptr @Shape::Shape(int)

define dso_local void @Shape::Shape(int)(ptr noundef %this, i32 noundef %id) unnamed_addr #0 !dbg !7 {
    #dbg_value(ptr %this, !8, !DIExpression(), !9)
  store ptr @vtable for Shape, ptr %this, align 8, !dbg !9, !tbaa !10
  ret void, !dbg !9
}

define linkonce_odr dso_local void @Shape::~Shape()(ptr noundef %this) unnamed_addr #0 comdat {
  ret void
}

define linkonce_odr dso_local void @Shape::~Shape()(ptr noundef %this) unnamed_addr #0 comdat {
  tail call void @operator delete(void*, unsigned long)(ptr noundef %this, i64 noundef 8) #1
  ret void
}
